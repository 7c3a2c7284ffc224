package terraform

// Limits, each far above what real configurations reach. Past one, reading or
// evaluating stops with an [Error].
const (
	maxSourceBytes   = 16 << 20   // of one source file, or one that a function reads
	maxNativeBytes   = 4 << 20    // of text in the native syntax, whose tokens take hundreds of bytes each
	maxNesting       = 200        // of brackets, blocks, values and templates
	maxModuleDepth   = 64         // of modules that call modules
	maxCalls         = 10_000     // module blocks in the tree of one root
	maxTemplateDepth = 16         // of templates that render templates
	maxInstances     = 100_000    // of resources and modules in one root
	maxElements      = 1_000_000  // in one value, at all depths
	maxStringBytes   = 32 << 20   // of one string
	maxNumberBits    = 4096       // of a number's binary exponent
	maxSteps         = 20_000_000 // expressions evaluated and elements visited in one root
)
