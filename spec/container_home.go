package spec

import (
	"os"
	"path/filepath"

	. "github.com/onsi/gomega"

	"github.com/hermes-conformance/hermes-conformance/spec/protocol"
)

const (
	// homeMounts is where the container has parts of the agent's home.
	homeMounts = "/root/.hermes/"
	// serviceToken is a file of the home that a skill may well need.
	serviceToken   = "service_token.json"
	keyCredentials = "credential_files"
)

// cache is a folder of the home, which may bear an older name there.
type cache struct{ name, path, older, from string }

func caches() []cache {
	return []cache{
		{"documents", "cache/documents", "document_cache", ""},
		{"images", "cache/images", "image_cache", ""},
		{"audio", "cache/audio", "audio_cache", ""},
		{"screenshots", "cache/screenshots", "browser_screenshots", ""},
		{"videos", "cache/videos", "video_cache", "0.17.0"},
		{"web", "cache/web", "web_cache", "0.18.0"},
		{"delegation", "cache/delegation", "delegation_cache", "0.18.0"},
		{"uploads", "images", "images", "0.20.0"},
		{"attachments", "attachments", "attachments", "0.20.1"},
	}
}

// homeContracts say which parts of the agent's home the container gets.
func homeContracts(s *Suite) {
	mounts := Needs{Feature: protocol.FeatureHomeMounts}

	cacheMounts := s.Contract("container.cache-mounts", Core, test("test_images_upload_dir_is_mounted"),
		"The home's folders for caches, uploads and attachments are mounted read-only below /root/.hermes. From 0.20.1 those that are absent are made first.").
		Needing(mounts)
	for _, c := range caches() {
		cacheMounts.From(c.from).sharing("a home with every cache").Case(c.name, func(w *World) {
			for _, each := range caches() {
				once(w, each.path, func() string { return w.place(each.path + "/file") })
			}

			c.expectMounted(w.Agent().Sandbox(task))
		})
	}
	cacheMounts.From("0.20.1").sharing(defaultSandbox).Case("absent", func(w *World) {
		sandbox := w.Agent().Sandbox(task)

		for _, c := range caches() {
			Expect(c.expectMounted(sandbox)).To(Be("a folder that exists", BeADirectory()))
		}
	})

	skills := s.Contract("container.skills-mount", Core, test("test_symlinks_are_sanitized"),
		"The home's skills are mounted read-only at /root/.hermes/skills, less any symbolic links.").Needing(mounts)
	const script = "skills/mine/run.sh"
	mountedSkills := func(w *World) string {
		mount := w.Agent().Sandbox(task).Mounts[homeMounts+"skills"]
		Expect(describeMount(mount)).To(Be("a read-only bind at "+homeMounts+"skills", HavePrefix("read-only bind")))
		Expect(filepath.Join(mount.Source, "mine/run.sh")).To(Be("the skill's script in it", BeARegularFile()))
		return mount.Source
	}
	skills.Case("plain", func(w *World) {
		w.place(script)

		mountedSkills(w)
	})
	skills.Case("link", func(w *World) {
		must(os.Symlink(w.place("private"), filepath.Join(filepath.Dir(w.place(script)), "link")))

		Expect(filepath.Join(mountedSkills(w), "mine/link")).To(Be("no file behind the link", Not(BeAnExistingFile())))
	})

	credentials := s.Contract("container.credential-files", Core, manual("Credential File Passthrough"),
		"A file of the home that a skill registers, or that credential_files lists, is mounted read-only below /root/.hermes. A missing one is left out.").
		Needing(Needs{Feature: protocol.FeatureCredentialFiles})
	for _, route := range credentialRoutes() {
		byRoute := credentials.Needing(route.needs)
		byRoute.Case(route.name+".mounted", func(w *World) {
			const nested = "service/client.json"
			w.place(nested)

			sandbox := route.sandbox(w, nested)

			expectCredential(sandbox, nested)
			expectCredential(sandbox, serviceToken)
		})
		byRoute.Case(route.name+".missing", func(w *World) {
			sandbox := route.sandbox(w, "missing.json")

			Expect(sandbox).To(HaveMount(homeMounts+"missing.json", Mount{}))
			controlCredential(sandbox)
		})
	}
}

// expectMounted returns the folder on the host.
func (c cache) expectMounted(sandbox *Sandbox) string {
	source := filepath.Join(sandbox.w.home, c.older)
	if sandbox.Mounts[homeMounts+c.path].Source != source {
		source = filepath.Join(sandbox.w.home, c.path)
	}
	Expect(sandbox).To(HaveMount(homeMounts+c.path, Mount{Type: "bind", Source: source, ReadOnly: true}))
	return source
}

// place makes a file, with its folders, at a path from the default home.
func (w *World) place(name string) string {
	must(os.MkdirAll(filepath.Dir(filepath.Join(w.home, name)), 0o755))
	return w.write(name, "{}\n")
}

// credentialRoute is a way to ask for credential files.
type credentialRoute struct {
	name    string
	needs   Needs
	session func(w *World, files []string) *Session
}

func credentialRoutes() []credentialRoute {
	return []credentialRoute{
		{"skill", Needs{}, func(w *World, files []string) *Session {
			session := w.Agent().task(task)
			session.credentials = files
			return session
		}},
		{"config", Needs{EntryPoint: protocol.EntryCLI}, func(w *World, files []string) *Session {
			return w.Agent(Settings{keyCredentials: files}, InFile(), Through(protocol.EntryCLI)).task(task)
		}},
	}
}

// sandbox asks for a file, and after it for the service token.
func (r credentialRoute) sandbox(w *World, file string) *Sandbox {
	w.place(serviceToken)
	return r.session(w, []string{file, serviceToken}).open().Sandbox()
}

func expectCredential(c *Sandbox, name string) {
	Expect(c).To(HaveMount(homeMounts+name, Mount{Type: "bind", Source: filepath.Join(c.w.home, name), ReadOnly: true}))
}

func controlCredential(c *Sandbox) {
	c.w.Control("container.credential-files", func() { expectCredential(c, serviceToken) })
}
