package js

import "github.com/dop251/goja"

// LackingJavaClasses returns those of the full names that a script cannot use.
func LackingJavaClasses(names []string) (lacking []string) {
	r := &Runtime{vm: goja.New()}
	for _, name := range names {
		if _, lacks := r.javaClass(name).(error); lacks {
			lacking = append(lacking, name)
		}
	}
	return lacking
}
