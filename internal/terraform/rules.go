package terraform

import "github.com/slipway-aks/slipway/internal/arm"

// The ways in which Terraform itself fails.
var (
	nullValue = rule("null-value", arm.SeverityError, "expressions/types#null",
		"Null cannot be used where a function, operator, index or template needs a value.")
	invalidExpression = rule("invalid-expression", arm.SeverityError, "expressions",
		"Every expression that a plan reaches must evaluate.")
	unknownInstances = rule("count-unknown-until-apply", arm.SeverityError, "meta-arguments/count",
		"A count, and the keys of a for_each, must be known at plan.")
	undeclared = rule("undeclared-reference", arm.SeverityError, "expressions/references",
		"A reference must name something that its module declares.")
	dependencyCycle = rule("dependency-cycle", arm.SeverityError, "meta-arguments/depends_on",
		"Nothing may depend on itself, directly or not.")
	invalidInput = rule("invalid-input", arm.SeverityError, "values/variables",
		"A variable's value must have its type and pass its validation, and a module needs every input that has no default.")
	unknownInput = rule("unknown-input", arm.SeverityError, "modules/syntax",
		"A module takes only the inputs that it declares.")
	droppedInput = rule("input-ignored", arm.SeverityWarning, "expressions/type-constraints",
		"Terraform drops, without a word, an attribute that a variable's object type does not have.")
	failedPrecondition = rule("precondition-failed", arm.SeverityError, "expressions/custom-conditions",
		"A plan stops at a precondition that is false.")
)

// Rules describes the findings of this package.
func Rules() []arm.Rule {
	return []arm.Rule{nullValue, invalidExpression, unknownInstances, undeclared, dependencyCycle, invalidInput, unknownInput, droppedInput, failedPrecondition}
}

func rule(id string, severity arm.Severity, page, summary string) arm.Rule {
	link := "https://developer.hashicorp.com/terraform/language/" + page
	return arm.Rule{ID: id, Severity: severity, Summary: summary, Evidence: arm.Evidence{Grade: arm.Tool, Link: link}}
}
