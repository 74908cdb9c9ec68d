package userfile_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

func TestUserfile(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Userfile")
}
