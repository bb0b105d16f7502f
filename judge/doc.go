// Package judge gives the same properties and FlowFiles to released versions of NiFi and to Weir, and compares what comes
// out. scripts/judge runs it; without that, only the cases' files are checked. docs/nifi-differences.md explains them.
package judge
