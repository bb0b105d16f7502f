// Command bareserver answers each request once it has read the body, and keeps nothing.
package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"os"
)

func main() {
	listener, err := net.Listen("tcp", os.Args[1]) //nolint:noctx // it runs until it is killed
	if err != nil {
		log.Fatal(err)
	}
	log.Print("listens")
	log.Fatal(http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:gosec // it is to be bare
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			w.WriteHeader(http.StatusBadRequest)
		}
	})))
}
