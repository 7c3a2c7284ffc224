package terraform

// Limits, each far above what real configurations reach. Past one, reading or
// evaluating stops with an [Error].
const (
	maxSourceBytes   = 16 << 20  // of one source file, or one that a function reads
	maxYAMLEntries   = 200_000   // lines and commas in one call of yamldecode
	maxYAMLOpeners   = 5000      // in a document that does not parse, any of which may nest
	maxNesting       = 200       // of values
	maxModuleDepth   = 64        // of modules that call modules
	maxCalls         = 10_000    // module blocks in the tree of one root
	maxTemplateDepth = 16        // of templates that render templates
	maxInstances     = 100_000   // of resources and modules in one root
	maxElements      = 1_000_000 // in one value, at all depths
	maxStringBytes   = 32 << 20  // of one string
	maxNumberBits    = 4096      // of a number's binary exponent

	// The steps that one root may take grow with its data and instances, so that a runaway loop in a small one ends soon.
	firstSteps       = 1_000_000
	stepsPerKiB      = 20_000 // of its own source, its var files and the files that functions read
	maxStepsForData  = 4_000_000
	stepsPerInstance = 5_000
	maxSteps         = 20_000_000
)
