package estate

import (
	"regexp"
	"strings"
)

// Variables decide which root a file is for. Words in its path only settle what variables cannot.
var (
	// sharedWords mark a file that is passed together with an environment's own.
	sharedWords = fields("common commons shared global globals base default defaults all general " +
		"secret secrets credentials")
	// sharedOrOwnWords are those of them that also name environments.
	sharedOrOwnWords = fields("shared global default")
	// stageWords mark a file that is not for every environment.
	stageWords = fields("dev develop development test testing tst qa uat sit stage staging stg preprod nonprod " +
		"prod production prd sandbox sbx demo perf preview acc acceptance dr")
	// namingWords mark a variable that tells one deployment from another.
	namingWords = fields("name prefix suffix env environment stage location region subscription")
	// plainWords say only that a file holds variables.
	plainWords = fields("terraform tofu main auto tfvars var vars variables values input inputs " +
		"param params parameter parameters azuredeploy")
	// settingsWords mark a hidden folder that is the user's, and no tool's cache.
	settingsWords = fields("env envs environment environments tfvars vars config deploy " +
		"ci pipelines github gitlab azuredevops")

	// backendSettings are the arguments of the azurerm, s3 and gcs backends that people keep in files.
	backendSettings = fields("storage_account_name container_name key resource_group_name subscription_id " +
		"tenant_id client_id client_secret access_key sas_token environment snapshot use_azuread_auth use_oidc " +
		"use_msi use_cli bucket prefix region dynamodb_table encrypt profile use_lockfile")
	// stateLocations are those of them that say where a state is.
	stateLocations = fields("container_name key bucket")
)

func fields(text string) set { return setOf(strings.Fields(text)) }

var word = regexp.MustCompile(`\pL+|\d+`)

// wordsOf returns the words and numbers in some segments of a path, in lower case.
func wordsOf(segments ...string) set {
	return setOf(word.FindAllString(strings.ToLower(strings.Join(segments, "/")), -1))
}
