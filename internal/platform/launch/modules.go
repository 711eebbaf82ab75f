package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// product is a library that sites install as a module.
type product struct {
	module, folder *regexp.Regexp // the names of its modules, and of the folders that it is installed in
	otherFiles     *regexp.Regexp // library files that cannot be its own
	commands       []string       // those of Search, for each runtime that it has
}

// newProduct takes patterns. Its modules may be named openmpi/4.1.5, mpi/mpich-x86_64 or cray-mvapich2, but not hdf5-mpich.
func newProduct(names, otherFiles string, commands ...string) *product {
	return &product{
		module:     regexp.MustCompile(`(?i)(?:^|/)(?:(?:cray|nvhpc|hpe|ibm)[-_])?(?:` + names + `)([^a-z].*|$)`),
		folder:     regexp.MustCompile(`(?i)[^a-z](?:` + names + `)(?:[^a-z]|$)`),
		otherFiles: regexp.MustCompile(otherFiles), commands: commands,
	}
}

// products is a function, so that a start without modules compiles no patterns.
func products() []*product {
	const openMPIFiles, mpichFiles = `^libmpi\.so\.[248]0$`, `^libmpich|\.so\.12$`
	return []*product{
		newProduct(`open-?mpi|ompi|hpc-?x`, mpichFiles, "mpirun", "oshrun"),
		newProduct(`mpich`, openMPIFiles, "mpirun"),
		newProduct(`mvapich`, openMPIFiles, "mpirun"),
		newProduct(`impi|(?:intel|oneapi|intel-oneapi)[-_/]?mpi`, openMPIFiles, "mpirun"),
		newProduct(`psmpi|parastationmpi`, openMPIFiles, "mpirun"),
		newProduct(`spectrum[-_]?mpi|smpi`, openMPIFiles+"|"+mpichFiles, "mpirun", "oshrun"),
		newProduct(`h?mpt`, openMPIFiles, "mpirun"),
		newProduct(`sos|sandia-?openshmem`, `^liboshmem`, "oshrun"),
		newProduct(`gpi-?2`, `^$`, "gaspi_run"),
	}
}

var (
	// plainMPI matches a module such as mpi/2021.9, which does not name its product.
	plainMPI     = regexp.MustCompile(`(?i)(?:^|/)mpi(/.*)`)
	dottedNumber = regexp.MustCompile(`\d+(?:\.\d+)+`)
	word         = regexp.MustCompile(`\d+(?:\.\d+)+|[a-z0-9]+`)
	// libraryPart is what follows an installation's prefix: lib64, lib/release, lib-abi-mpich.
	libraryPart = regexp.MustCompile(`/lib(?:64|-[^/]*)?(?:/[^/]*)?$`)
)

// module is a loaded module of Lmod or Environment Modules.
type module struct {
	name    string
	build   string     // what follows the product's name, such as /4.1.5-GCC-12.3.0
	product *product   // nil if the name does not say
	others  []*product // the other products that have the same runtime
}

// loadedModules returns the modules that hold the library of a command such as mpirun, the last loaded first.
func loadedModules(command string) (modules []module) {
	names := filepath.SplitList(os.Getenv("LOADEDMODULES"))
	if len(names) == 0 {
		return nil
	}
	known := slices.DeleteFunc(products(), func(p *product) bool { return !slices.Contains(p.commands, command) })
	for _, name := range slices.Backward(names) {
		if at := slices.IndexFunc(known, func(p *product) bool { return p.module.MatchString(name) }); at >= 0 {
			p := known[at]
			modules = append(modules, module{name, p.module.FindStringSubmatch(name)[1], p, slices.Concat(known[:at], known[at+1:])})
		} else if parts := plainMPI.FindStringSubmatch(name); parts != nil && command != "gaspi_run" {
			modules = append(modules, module{name: name, build: parts[1]})
		}
	}
	return modules
}

// folderNames returns a library's folder, both as it is named and behind its symbolic links.
func folderNames(library string) string {
	target, _ := filepath.EvalSymlinks(filepath.Dir(library))
	return strings.ToLower(filepath.Dir(library) + " " + target)
}

// excludes reports whether a library's file name or folder shows that it is another product.
func (m module) excludes(c Candidate) bool {
	if m.product == nil {
		return false
	}
	folder := folderNames(c.Name)
	named := func(p *product) bool { return p.folder.MatchString(folder) }
	return m.product.otherFiles.MatchString(filepath.Base(c.Name)) || !named(m.product) && slices.ContainsFunc(m.others, named)
}

// likeness is 0 unless the library's folder has the module's version, where 4.1 matches 4.1.5 but not 4.10. It then
// grows with each word of the module's build that the folder has. Only these names tie a folder to a module.
func (m module) likeness(c Candidate) int {
	version, words := dottedNumber.FindString(m.build), word.FindAllString(folderNames(c.Name), -1)
	if version == "" || m.excludes(c) || !slices.ContainsFunc(words, func(w string) bool { return strings.HasPrefix(w+".", version+".") }) {
		return 0
	}
	n := 1
	for _, w := range word.FindAllString(strings.ToLower(m.build), -1) {
		if slices.Contains(words, w) {
			n++
		}
	}
	return n
}

// installation returns the prefix under which a library is installed.
func installation(c Candidate) string {
	folder, _ := filepath.EvalSymlinks(filepath.Dir(c.Name))
	return libraryPart.ReplaceAllString(folder, "")
}

// chooseForModules returns the one of the libraries that belongs to the modules, or fails if that is not clear.
func chooseForModules(modules []module, found []Candidate) (Candidate, error) {
	last := modules[0]
	possible := slices.DeleteFunc(slices.Clone(found), last.excludes)
	if len(possible) == 0 {
		return Candidate{}, fmt.Errorf("the module %s is loaded, but %s (%s) belongs to another product", last.name, found[0].Name, found[0].Why)
	}
	for _, m := range modules {
		best := m.likeness(slices.MaxFunc(possible, func(a, b Candidate) int { return m.likeness(a) - m.likeness(b) }))
		if best > 0 {
			c, err := m.only(slices.DeleteFunc(possible, func(c Candidate) bool { return m.likeness(c) < best }))
			c.Why = "it belongs to the loaded module " + m.name
			return c, err
		}
	}
	return last.only(possible)
}

// only returns the first library, unless another installation could be the module's as well. The system's own,
// in /usr, is no such rival. What Cray's variable lists has none, since only modules set it.
func (m module) only(possible []Candidate) (Candidate, error) {
	own := slices.DeleteFunc(slices.Clone(possible), func(c Candidate) bool { return installation(c) == "/usr" })
	if len(own) == 0 {
		return possible[0], nil
	}
	first := own[0]
	file, _ := filepath.EvalSymlinks(first.Name)
	for _, c := range own[1:] {
		other, _ := filepath.EvalSymlinks(c.Name)
		if first.variable != crayPath && other != file && installation(c) != installation(first) {
			return first, fmt.Errorf("the module %s is loaded, and its library may be %s (%s) or %s (%s)", m.name, first.Name, first.Why, c.Name, c.Why)
		}
	}
	return first, nil
}
