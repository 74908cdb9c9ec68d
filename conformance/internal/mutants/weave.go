package mutants

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"
)

// A weave is many edited copies of the reference in one source, which spares a
// build for each. A function that any of them changes is there in each version,
// behind a switch on the name by which the program was started.
type weave struct {
	Source
	// versions holds the changed functions, by file and by place among its declarations.
	versions map[string]map[int][]version
}

type version struct{ program, body string }

func newWeave(s Source) weave { return weave{s, map[string]map[int][]version{}} }

// add takes a program, unless it changes more than the bodies of functions.
func (w weave) add(program string, edited Source) bool {
	changed := map[string]map[int]string{}
	for name, text := range edited {
		if text == w.Source[name] {
			continue
		}
		if !isGo(name) {
			return false
		}
		before, frame := bodies(w.Source[name])
		after, editedFrame := bodies(text)
		if frame != editedFrame {
			return false
		}
		maps.DeleteFunc(after, func(i int, body string) bool { return body == before[i] })
		changed[name] = after
	}
	for name, functions := range changed {
		if w.versions[name] == nil {
			w.versions[name] = map[int][]version{}
		}
		for i, body := range functions {
			w.versions[name][i] = append(w.versions[name][i], version{program, body})
		}
	}
	return true
}

// bodies parts a file into its functions' bodies and all the rest.
func bodies(text string) (inside map[int]string, frame string) {
	inside = map[int]string{}
	file, _ := parse(text) // Every Go file of a Source parses.
	for i, declared := range file.Decls {
		whole := textOf(text, declared)
		if f, ok := declared.(*ast.FuncDecl); ok {
			inside[i] = textOf(text, f.Body)
		}
		frame += strings.TrimSuffix(whole, inside[i])
	}
	return inside, frame
}

// source returns the woven files. Their imports are still to be completed.
func (w weave) source() Source {
	woven := maps.Clone(w.Source)
	for name, functions := range w.versions {
		text := w.Source[name]
		file, _ := parse(text)
		// From the end, so that the places before stay where they are.
		for _, i := range slices.Backward(slices.Sorted(maps.Keys(functions))) {
			f := file.Decls[i].(*ast.FuncDecl)
			all := append([]version{{"", textOf(text, f.Body)}}, functions[i]...)
			switcher, copies := rewrite(text, f, all)
			woven[name] = woven[name][:f.Pos()-1] + switcher + woven[name][f.End()-1:] + copies
		}
	}
	return woven
}

// rewrite returns a function that calls the right version, and the versions. The first is the default.
func rewrite(text string, f *ast.FuncDecl, versions []version) (switcher, copies string) {
	var parameters, arguments []string
	for _, field := range f.Type.Params.List {
		for range max(1, len(field.Names)) {
			name := fmt.Sprint("p", len(arguments))
			parameters = append(parameters, name+" "+textOf(text, field.Type))
			if _, variadic := field.Type.(*ast.Ellipsis); variadic {
				name += "..."
			}
			arguments = append(arguments, name)
		}
	}
	head, call := "func ", f.Name.Name
	if f.Recv != nil {
		head, call = "func (self "+textOf(text, f.Recv.List[0].Type)+") ", "self."+call
	}
	if f.Type.Results != nil {
		call = "return " + call
	}
	switcher = head + text[f.Name.Pos()-1:f.Type.Params.Opening] + strings.Join(parameters, ", ") +
		text[f.Type.Params.Closing-1:f.Body.Lbrace] + "\nswitch filepath.Base(os.Args[0]) {\n"
	for i, v := range versions {
		label := "default"
		if i > 0 {
			label = fmt.Sprintf("case %q", v.program)
		}
		switcher += fmt.Sprintf("%s: %s_%d(%s)\n", label, call, i, strings.Join(arguments, ", "))
		// The directive makes the compiler name the program in an error.
		copies += fmt.Sprintf("\n//line %s@%s:1\n%s_%d%s%s\n", v.program, f.Name.Name,
			text[f.Pos()-1:f.Name.End()-1], i, text[f.Name.End()-1:f.Body.Lbrace-1], v.body)
	}
	return switcher + "}\n}", copies
}
