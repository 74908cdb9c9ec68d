package report_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/hermes-conformance/hermes-conformance/conformance/internal/report"
	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	fixturePath = "testdata/format-1.json"
	schemaPath  = "../../../docs/schemas/report.schema.json"
)

func fixture() *report.Report {
	GinkgoHelper()
	r, err := report.Read(fixturePath)
	Expect(err).NotTo(HaveOccurred())
	return r
}

func encoded(r *report.Report) string {
	GinkgoHelper()
	var b bytes.Buffer
	Expect(r.Encode(&b)).To(Succeed())
	return b.String()
}

// fieldNames lists the JSON names in a type, at any depth.
func fieldNames(t reflect.Type) (names []string) {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		return fieldNames(t.Elem())
	}
	// The handshake has a schema of its own.
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[protocol.Handshake]() {
		return nil
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(append(names, name), fieldNames(field.Type)...)
		}
	}
	return names
}

var _ = Describe("the JSON form", func() {
	It("opens a format-1 report, and loses nothing of it", func() {
		var fields map[string]any
		Expect(json.Unmarshal([]byte(encoded(fixture())), &fields)).To(Succeed())
		for _, added := range []string{"causes", "known_failures", "blind", "standings"} {
			Expect(fields).To(HaveKey(added))
			delete(fields, added)
		}
		data, err := json.Marshal(fields)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.ReadFile(fixturePath)).To(MatchJSON(data))
	})

	It("ignores a bad byte in a field that it does not know", func() {
		path := filepath.Join(GinkgoT().TempDir(), "r.json")
		Expect(os.WriteFile(path, []byte("{\"remark\": \"caf\xe9\","+encoded(fixture())[1:]), 0o644)).To(Succeed())
		Expect(report.Read(path)).To(Equal(fixture()))
	})

	It("agrees with its schema", func() {
		schema, err := jsonschema.NewCompiler().Compile(schemaPath)
		Expect(err).NotTo(HaveOccurred())
		validate := func(text string) error {
			value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
			Expect(err).NotTo(HaveOccurred())
			return schema.Validate(value)
		}
		Expect(validate(encoded(fixture()))).To(Succeed())
		Expect(validate(encoded(shards(fixture(), 3)[0].Report))).To(Succeed())
		Expect(validate(encoded(run(report.Outcomes(), nil)))).To(Succeed())
		Expect(validate(encoded(&report.Report{Selection: report.Selection{Level: "core"}}))).To(Succeed())
		Expect(validate(encoded(run(outcomes{"fine"}, nil)))).NotTo(Succeed())
	})

	It("has no field that the schema lacks", func() {
		for _, name := range append(fieldNames(reflect.TypeFor[report.Report]()), fieldNames(reflect.TypeFor[report.Standing]())...) {
			Expect(os.ReadFile(schemaPath)).To(ContainSubstring(`"`+name+`": {`), name)
		}
	})

	DescribeTable("is refused with the file and the cause", func(text, cause string) {
		path := filepath.Join(GinkgoT().TempDir(), "r.json")
		Expect(os.WriteFile(path, []byte(text), 0o644)).To(Succeed())
		Expect(report.Read(path)).Error().To(MatchError(And(HavePrefix(path), ContainSubstring(cause))))
	},
		Entry(nil, "", "not a report"),
		Entry(nil, "<testsuites/>", "not a report"),
		Entry(nil, "{\"format\": 1,\n\"checks\": [{\"got\": \"caf\xe9\"}]}", "line 2: this is not UTF-8; save the file as UTF-8"),
		Entry(nil, `{"format": 1}`, "not a report"),
		Entry(nil, `{"checks": 7, "format": 2}`, "upgrade"),
		Entry(nil, `{"format": 1, "checks": [{"outcome": "pass"}]}`, "no id"),
		Entry(nil, `{"format": 1, "checks": [{"id": "a", "outcome": "ok"}]}`, `unknown outcome "ok"`),
		Entry(nil, `{"format": 1, "checks": [], "selection": {"shard": {"index": 3, "count": 2}}}`, "no shard 3/2"),
	)
})
