package arm

// Severity says how much a finding matters. The zero value is invalid, so that
// forgetting it shows.
type Severity uint8

// Severities, from least to most severe.
const (
	SeverityNote    Severity = iota + 1 // a default that people get hurt by
	SeverityWarning                     // it applies, but destroys, disrupts, drifts or is unsupported
	SeverityError                       // the plan or the apply will fail
)

func (s Severity) String() string { return [...]string{"invalid", "note", "warning", "error"}[s] }

// Finding is one thing that a rule has to say about a resource.
type Finding struct {
	Rule     string // a Rule's ID
	Severity Severity
	Message  string // what is wrong, with the real values, and what will happen
	Fix      string // what to do

	Path   Path   // the property in the request, if the finding is about one
	Field  string // the same in the user's spelling
	Origin Origin

	Code, Subcode string // Azure's, where they are known

	// OnlyIfNew marks a finding that does not hold for a resource that exists.
	OnlyIfNew bool
	// NeedsOthers marks a finding that rests on another resource, which may
	// change before this one is applied.
	NeedsOthers bool
}

// Unchecked is something that could not be judged.
type Unchecked struct {
	Path   Path
	Reason string // what was skipped, and how to supply it
	Origin Origin
}

// Rule describes a rule to people. Each package that makes findings lists its
// rules in this form, for `slipway explain`, reports and the reference page.
type Rule struct {
	ID       string   // readable and stable, such as service-cidr-overlaps-subnet
	Severity Severity // the most severe that it reports
	Summary  string   // one sentence that states the constraint
	Evidence Evidence
	Code     string // Azure's error code, where it is known
	Holds    string // the dates and versions that it is limited to, in words
}

// Evidence is the public ground for a rule.
type Evidence struct {
	Grade Grade
	Link  string
}

// Grade says how far evidence can be trusted.
type Grade string

// The grades of evidence.
const (
	Enforced   Grade = "enforced"   // a release note, recording or report shows Azure refusing
	Schema     Grade = "schema"     // the API's schema states it
	Documented Grade = "documented" // only a manual states it
	Tool       Grade = "tool"       // Terraform's, azurerm's or Bicep's own behaviour
)
