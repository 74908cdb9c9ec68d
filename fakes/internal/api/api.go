// Package api holds what the fake engine and the fake CLI agree on, beyond Docker's own types.
package api

// UnmodelledHeader names what the fake engine does not model.
const UnmodelledHeader = "X-Fake-Unmodelled"

// Version is the newest API version that the fakes claim.
const Version = "1.44"
