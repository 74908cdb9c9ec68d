package config_test

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const cleanYAML = `terminal:
  timeout: 1200
  docker_orphan_reaper: false
  cwd: /home/me/my café
  docker_env:
    PORT: "1.10"
  docker_volumes:
    - /home/me/a b:/data
`

const cleanDotenv = `TERMINAL_TIMEOUT=1200
TERMINAL_DOCKER_ORPHAN_REAPER=false
TERMINAL_CWD=/home/me/my café
TERMINAL_DOCKER_ENV={"PORT": "1.10"}
TERMINAL_DOCKER_VOLUMES=["/home/me/a b:/data"]
`

func swap(oldnew ...string) func(string) string { return strings.NewReplacer(oldnew...).Replace }

var _ = Describe("files as people save them", func() {
	var h home
	BeforeEach(func() { h = newHome() })

	sameAsClean := func(file, clean string) func(func(string) string) {
		return func(change func(string) string) {
			Expect(change(clean)).NotTo(Equal(clean))
			c := h.with(file, change(clean)).load()
			Expect(c.Warnings).To(BeEmpty())
			want := values(h.with(file, "").load())
			want["terminal.timeout"], want["terminal.docker_orphan_reaper"], want["terminal.cwd"] = "1200", "false", "/home/me/my café"
			want["terminal.docker_env"], want["terminal.docker_volumes"] = `{"PORT":"1.10"}`, `["/home/me/a b:/data"]`
			Expect(values(c)).To(Equal(want))
		}
	}
	eitherFile := []TableEntry{
		Entry("a byte-order mark", func(s string) string { return "\uFEFF" + s }),
		Entry("CRLF", swap("\n", "\r\n")),
		Entry("CR", swap("\n", "\r")),
		Entry("UTF-16 from Notepad", func(s string) string { return inUTF16("\uFEFF"+swap("\n", "\r\n")(s), false) }),
		Entry("big-endian UTF-16", func(s string) string { return inUTF16("\uFEFF"+s, true) }),
		Entry("a stray byte in a comment", swap("\n", " # caf\xe9\n#\x93\x94\n")),
		Entry("that byte behind a byte-order mark", func(s string) string { return "\uFEFF# caf\xe9\n" + s }),
		Entry("no last line end", strings.TrimSpace),
		Entry("comments and blank lines", swap("\n", "  # why\n\n# more\n")),
		Entry("quoted numbers and booleans", swap("1200", `"1200"`, "false", "'False'")),
		Entry("a number with a fraction or underscore", swap("1200", "1_200.0")),
		Entry("a number in docker_env", swap(`"1.10"`, "1.10")),
		Entry("~ in a path of the host", swap("/home/me/a b", "~/a b")),
	}

	DescribeTable("config.yaml", sameAsClean("config.yaml", cleanYAML), eitherFile,
		Entry("null values", swap("  docker_env:\n", "  container_cpu:\n  docker_image: null\n  docker_extra_args: ~\n  docker_env:\n    GONE:\n")),
		Entry("JSON text", swap("\n    PORT: \"1.10\"", ` '{"PORT": 1.10}'`, "\n    - /home/me/a b:/data", ` '["\/home/me/a b:/data"]'`)),
		Entry("a stray byte in another section", func(s string) string { return "model:\n  n\xe9: caf\xe9\n" + s + "  ssh_user: '\xe9'\n" }),
		Entry("document markers", func(s string) string { return "---\n" + s + "---\n" }),
		Entry("a merge key", swap("terminal:\n  timeout: 1200\n", "base: &b {timeout: 1200, cwd: /no}\nterminal:\n  <<: *b\n")),
	)

	DescribeTable(".env", sameAsClean(".env", cleanDotenv), eitherFile,
		Entry("export", swap("TERMINAL", "export TERMINAL")),
		Entry("spaces", swap("TERMINAL", "  TERMINAL", "=", " = ")),
		Entry("single quotes", swap("=", "='", "\n", "'\n")),
		Entry("double quotes", swap(`"`, `\"`, "=", `="`, "\n", "\"\n")),
		Entry("JSON over several lines", swap("={", "='{\n", "}", "\n}'")),
		Entry("lists as Python prints them", swap(`"`, "'")),
		Entry("references", swap("TERMINAL_TIMEOUT=1200", "N=12\nTERMINAL_TIMEOUT=${N}${M:-00}${NOPE}")),
		Entry("a repeated name", func(s string) string { return "TERMINAL_TIMEOUT=1\n" + s }),
	)

	DescribeTable("a config.yaml without settings", func(text string) {
		want := values(h.load())
		Expect(values(h.with("config.yaml", text).load())).To(Equal(want))
	}, Entry(nil, ""), Entry(nil, "# nothing\n"), Entry(nil, "---\n"), Entry(nil, "terminal:\n"), Entry(nil, "terminal: {}\n"))

	DescribeTable("a .env value", func(written, want string) {
		got, _ := h.with(".env", "A="+written+"\n").load().LookupEnv("A")
		Expect(got).To(Equal(want))
	},
		Entry(nil, "pa$$word#1", "pa$$word#1"), Entry(nil, "#fff", "#fff"), Entry(nil, `C:\new`, `C:\new`), Entry(nil, "a=b", "a=b"),
		Entry(nil, `"a\nb\q"`, "a\nb\\q"), Entry(nil, `'a\nb\'' # c`, `a\nb'`), Entry(nil, " # empty", ""),
	)

	DescribeTable("a stray byte in a value that is used is an error with its line", func(yaml, dotenv, where string) {
		Expect(h.with("config.yaml", yaml).with(".env", dotenv).loadError()).To(MatchError(And(
			ContainSubstring(where), ContainSubstring("save the file as UTF-8"))))
	},
		Entry("a key", "terminal:\n  cwd: /caf\xe9\n", "", "config.yaml:2"),
		Entry("a no-break indent", "terminal:\n\xa0\xa0timeout: 1\n", "", "line 2"),
		Entry("an item", "terminal:\n  docker_volumes:\n  - /a:/b\n  - /caf\xe9:/c\n", "", "line 4"),
		Entry("a variable", "", "\nTERMINAL_CWD=/caf\xe9\n", ".env:2"),
		Entry("a reference in .env", "", "A=caf\xe9\nTERMINAL_CWD=/${A}\n", ".env:2"),
		Entry("a reference to .env", "terminal:\n  cwd: /${A}\n", "\n\nA=caf\xe9\n", ".env:3"),
		Entry("a forwarded variable", "terminal:\n  docker_forward_env: [A]\n", "\n\nA=caf\xe9\n", ".env:3"),
	)

	It("skips an unused variable with a stray byte, and garbles no other", func() {
		c := h.with(".env", "A=caf\xe9\nTERMINAL_CWD=/café\uFFFD\n").load()
		Expect(c.Cwd).To(Equal("/café\uFFFD"))
		Expect(c.Warnings).To(ConsistOf(ContainSubstring(".env:1")))
	})

	It("skips a bad line of .env that is not a setting, without quoting it", func() {
		c := h.with(".env", "hunter2\nKEY='hunter2\nTERMINAL_CONTAINER_DISK=5\n").load()
		Expect(c.DiskMB).To(Equal(5))
		Expect(c.Warnings).To(HaveExactElements(ContainSubstring(".env:1"), ContainSubstring(".env:2")))
		Expect(c.Warnings).NotTo(ContainElement(ContainSubstring("hunter2")))
	})

	bomb := func(first, next string) string {
		for i := range 40 {
			first += fmt.Sprintf(next, i+1, i, i)
		}
		return first
	}
	DescribeTable("is refused with the file and the cause", func(file, text, cause string) {
		Expect(h.with(file, text).loadError()).To(MatchError(And(HavePrefix(h.path(file)), ContainSubstring(cause))))
	},
		Entry("a tab", "config.yaml", "terminal:\n\ttimeout: 1", "line 2: a tab"),
		Entry("a no-break indent", "config.yaml", "terminal:\n\u00A0\u00A0timeout: 1", "line 2: a no-break space"),
		Entry("a no-break separator", "config.yaml", "a:\u00A0b\nterminal:\n", "line 1: a no-break space"),
		Entry("a Markdown fence", "config.yaml", "```yaml\nterminal:\n```", "line 1: remove the Markdown fence"),
		Entry("a merge conflict", "config.yaml", "a: 1\n<<<<<<< HEAD\nb: 2\n", "line 2: a merge conflict"),
		Entry("an open bracket", "config.yaml", "a: 1\nterminal: [x\n", "begins on line 2"),
		Entry("an open quote", "config.yaml", "a: 'x\nterminal:\n\n", "begins on line 1"),
		Entry("an unknown escape", "config.yaml", `a: "C:\qa"`, "line 1"),
		Entry("half a surrogate pair", "config.yaml", "a: 1\n"+`b: "\ud83d"`, "line 2"),
		Entry("too many comments without a space", "config.yaml", strings.Repeat("a: 'x'#why\n", 30), "line 21: found a comment without"),
		Entry("an unknown anchor", "config.yaml", "a: 1\nb: *c", "line 2"),
		Entry("a control character", "config.yaml", "a: 1\n# \x1b[0m", "line 2"),
		Entry("a list", "config.yaml", "- terminal", "line 1: expected sections"),
		Entry("no space after a colon", "config.yaml", "terminal:\n  timeout:5", `line 2: expected "key: value"`),
		Entry("two sections", "config.yaml", "terminal:\n  timeout: 1\nterminal:\n", `line 3: "terminal" is already on line 1`),
		Entry("a repeated key", "config.yaml", "terminal:\n  timeout: 1\n  timeout: 2\n", "line 3"),
		Entry("two documents", "config.yaml", "a: 1\n---\nterminal: {}", "line 2: a second document"),
		Entry("a big file", "config.yaml", strings.Repeat("#", 1<<20+1), "1 MiB"),
		Entry("aliases that blow up", "config.yaml", bomb("a0: &a0 x\n", "a%[1]d: &a%[1]d [*a%[2]d, *a%[3]d]\n"), "aliases"),
		Entry("an alias to itself", "config.yaml", "terminal: &t {<<: *t}", "aliases"),
		Entry("references that blow up", ".env", bomb("A0=x\n", "A%d=${A%d}${A%d}\n"), "expand to more"),
		Entry("UTF-16 without a mark", "config.yaml", inUTF16(cleanYAML, false), "line 1 has a NUL byte; save the file as UTF-8"),
		Entry("binary data", ".env", "A=1\nB=\x00", "line 2 has a NUL"),
		Entry("an open quote", ".env", "\nTERMINAL_CWD='/x\n", ":2: TERMINAL_CWD (terminal.cwd): the quote is not closed"),
		Entry("JSON in double quotes", ".env", `TERMINAL_DOCKER_ENV="{"A":"1"}"`, "single quotes"),
		Entry("JSON from a web page", ".env", "TERMINAL_DOCKER_ENV={\"A\":\u00A0\"1\"}", "no-break space"),
		Entry("a batch file's set", ".env", "set TERMINAL_TIMEOUT=1", "expected NAME=value"),
		Entry("a colon", ".env", "TERMINAL_TIMEOUT: 1", "expected NAME=value"),
	)

	It("does not take a file that it cannot read for a missing one", func() {
		Expect(os.Mkdir(h.path("config.yaml"), 0o755)).To(Succeed())
		Expect(h.loadError()).To(MatchError(ContainSubstring("config.yaml")))
	})
})
