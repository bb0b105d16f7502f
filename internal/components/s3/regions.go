package s3

import (
	"context"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	customRegion = "use-custom-region"
	outOfReach   = `is not one of Amazon's regions that this Weir knows; for another store, set the "Endpoint Override URL"`
)

const notARegion = "is not a region's name, such as eu-west-1"

// isRegion matters since a region becomes part of a header, and of a host's name.
func isRegion(name string) bool {
	return name != "" && len(name) < 64 && !strings.ContainsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}

// server returns the host to give the library, which puts the region into one of Amazon's.
func (c *Connection) server() (host string, secure bool) {
	if u := c.Endpoint.url; u != nil {
		return u.Host, u.Scheme == "https"
	}
	return "s3.amazonaws.com", true
}

// reaches is false where the library lacks a region's host, and would send the data to us-east-1 instead. It tells only
// through the URLs that it signs, which sends nothing.
func (c *Connection) reaches(region string) bool {
	host, secure := c.server()
	if !strings.Contains(host, "amazonaws") {
		return true
	}
	client, err := minio.New(host, &minio.Options{Creds: credentials.NewStaticV4("any", "any", ""), Region: region, Secure: secure})
	if err != nil {
		return true // the first request tells of that
	}
	signed, err := client.PresignedGetObject(context.Background(), "any", "any", time.Minute, nil)
	return err != nil || strings.Contains(signed.Host, "."+region+".") || !strings.HasSuffix(signed.Host, ".us-east-1.amazonaws.com")
}
