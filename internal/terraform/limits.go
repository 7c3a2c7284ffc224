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

	// The steps that a root may take grow as its instances are evaluated, so that a runaway loop ends within seconds.
	firstSteps                 = 4_000_000
	stepsPerInstance           = 15_000
	expressionStepsPerInstance = 200 // what one expression may take of those, as when it reads every instance
	maxSteps                   = 60_000_000
)
