// Package githubactions lets forge init write the example workflow.
package githubactions

import _ "embed"

// Workflow is the content of forge-gate.yml.
//
//go:embed forge-gate.yml
var Workflow string
