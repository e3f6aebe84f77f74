package refusal

import (
	"testing"

	"github.com/forge/forge/internal/text/match"
	"github.com/forge/forge/trial"
)

func TestRefusalsInJSON(t *testing.T) {
	for body, want := range map[string]string{
		`{"ok":false,"id":3,"message":"Too late"}`:    `{"message":"Too late","ok":false}`,
		`{"Success":false}`:                           `{"Success":false}`,
		`{"error":"No stock"}`:                        `{"error":"No stock"}`,
		`{"errors":{"name":["is taken"]}}`:            `{"errors":{"name":["is taken"]}}`,
		`{"status":"error"}`:                          `{"status":"error"}`,
		`{"id":1,"status":"failed"}`:                  `{"status":"failed"}`,
		`{"code":500,"msg":"No","data":null}`:         `{"code":500,"msg":"No"}`,
		`{"id":1,"name":"backup","status":"failed"}`:  "",
		`{"code":200,"msg":"Saved"}`:                  "",
		`{"ok":true,"error":null,"errors":[]}`:        "",
		`{"error":"","errors":{"name":[]}}`:           "",
		`{"error":{"code":0,"message":""}}`:           "",
		`{"title":"error: \"ok\": false","errors":0}`: "",
		`{"saved":{"error":"disk full","ok":false}}`:  "",
		`[{"error":"an entry of a log"}]`:             "",
		`{"id":3,"error":"as it was sent"}`:           "",
	} {
		reply, _ := match.ParseJSON(body)
		if got := InJSON(reply, `{"error":"as it was sent"}`); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestAWriteIsRefusedByItsResultAndAReadIsNot(t *testing.T) {
	for body, want := range map[string]bool{
		`{"data":{"pay":{"userErrors":[{"message":"No"}]}}}`:   true,
		`{"data":{"pay":{"__typename":"NoFundsError"}}}`:       true,
		`{"result":{"success":false}}`:                         true,
		`{"data":{"pay":{"userErrors":[],"log":{"error":1}}}}`: false,
		`{"result":false,"error":null}`:                        false,
	} {
		reply, _ := match.ParseJSON(body)
		write, read := OfOperation(trial.Operation{Name: "pay"}, reply), OfOperation(trial.Operation{Read: true}, reply)
		if (write != "") != want || read != "" {
			t.Errorf("%s: %q as a write, %q as a read", body, write, read)
		}
	}
}

func TestErrorsInMarkupOfNoFramework(t *testing.T) {
	const form = `<main><form><input name="to"></form>`
	for body, want := range map[string]bool{
		`<p role="alert">Quantity is required.</p>` + form:                   true,
		`<p style="color:red">Quantity must be positive</p>` + form:          true,
		`<p class="text-red-600">The name field is required.</p>` + form:     true,
		`<p class="flash error">Invalid code</p>` + form:                     true,
		`<p class="alert alert-danger">There was a problem.</p>` + form:      true,
		`<h1>Please correct the errors below</h1>` + form:                    true,
		`<p class="error">Insufficient funds</p><a href="/">Back</a>`:        true,
		`<form><ul><li class="error">Name is required</ul><input></form>`:    true,
		`<form><input><span class="errorMessage">Enter a name</span></form>`: true,
		`<p class="error">It cannot be cancelled.</p><form><button>`:         true,
		`<form><input class="error"></form>`:                                 true,

		`<p role="alert">Order saved. It must be paid in 30 days.</p>` + form:        false,
		`<p class="alert alert-info" role="alert">Files must be PDFs.</p>` + form:    false,
		`<p class="text-danger">* This field is required</p>` + form:                 false,
		`<p>Added to cart</p><span class="text-danger">Out of stock</span>` + form:   false,
		`<table><tr><td><b class="error">Import failed</b></table>` + form:           false,
		`<p class="alert-danger">Your last payment failed.</p><input type="search">`: false,
	} {
		if got := InPage("text/html", []byte(body)); (got != "") != want {
			t.Errorf("%s: got %q", body, got)
		}
	}
}

func TestFormsThatComeBackWithErrors(t *testing.T) {
	const field = `<input name="to">`
	for body, want := range map[string]string{
		`<ul class="errorlist"><li>This field is required.</ul>` + field:                          "This field is required.",
		`<div id="error_explanation"><h2>1 error</h2></div><p class="field_with_errors">` + field: "1 error; invalid field to",
		`<input name="to" class="form-control is-invalid"><p class="invalid-feedback">No such`:    "No such; invalid field to",
		`<input name="to" aria-invalid="true">`:                                                   "invalid field to",
		`<p class="alert alert-danger">That name is already taken.</p>` + field:                   "That name is already taken.",
		`<p class="error">Insufficient funds</p><form>` + field:                                   "Insufficient funds",

		`<ul><li><span class="error">Build failed</span></ul><form>` + field:                             "",
		`<p>Saved the note "errorlist: this field is required".</p>` + field:                             "",
		`<input aria-invalid="false"><p class="invalid-feedback">A name is required.`:                    "",
		`<ul class="errorlist"></ul><p class="error"> </p>` + field:                                      "",
		`<template><ul class="errorlist"><li>Required</ul></template>` + field:                           "",
		`<div hidden><input aria-invalid="true"></div><p class="errornote d-none">Required`:              "",
		`<p class="errornote" style="display: none">Required</p>` + field:                                "",
		`<style>.errornote { display: none }</style><p class="errornote">Required</p>`:                   "",
		`<p class="alert-danger">Deleting an account cannot be undone.</p>` + field:                      "",
		`<p class="alert-success">Saved.</p><p class="error">Last night's job failed.</p><form>` + field: "",
	} {
		if got := InPage("text/html", []byte(body)); got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
