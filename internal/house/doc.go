// Package house holds no code. Its tests keep the rules that hold across the repository.
package house
