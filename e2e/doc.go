// Package e2e tests Weir as users run it: a process, a flow file, a broker and a database.
package e2e
