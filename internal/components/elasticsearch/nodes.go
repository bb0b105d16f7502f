package elasticsearch

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
)

// nodeRest is how long a node that failed comes last.
const nodeRest = time.Minute

type node struct {
	url      *url.URL
	failedAt time.Time
}

func (n *node) address() string { return strings.TrimSuffix(n.url.String(), "/") }

// nodes are the addresses that take turns.
type nodes struct {
	mu       sync.Mutex
	all      []*node
	turn     int
	sniffAt  time.Time
	troubled bool // one has failed since the last sniff
}

func (ns *nodes) replace(urls []*url.URL) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	ns.all = nil
	for _, u := range urls {
		ns.all = append(ns.all, &node{url: u})
	}
}

// inTurn returns all nodes, in the order to try them.
func (ns *nodes) inTurn() []*node {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	var well, resting []*node
	for _, n := range ns.all {
		if time.Since(n.failedAt) > nodeRest {
			well = append(well, n)
		} else {
			resting = append(resting, n)
		}
	}
	slices.SortFunc(resting, func(a, b *node) int { return a.failedAt.Compare(b.failedAt) })
	first := ns.turn % max(len(well), 1)
	ns.turn++
	return slices.Concat(well[first:], well[:first], resting)
}

func (ns *nodes) failed(n *node) {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	n.failedAt, ns.troubled = time.Now(), true
}

// claimSniff tells one caller that it is time to ask for the nodes.
func (ns *nodes) claimSniff(s *ElasticSearchClientServiceImpl) bool {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	switch {
	case ns.troubled && s.SniffOnFailure:
		ns.sniffAt = time.Now().Add(s.SniffFailureDelay)
	case time.Now().After(ns.sniffAt):
		ns.sniffAt = time.Now().Add(s.SniffInterval)
	default:
		return false
	}
	ns.troubled = false
	return true
}

// sniffIfDue runs ahead of a request, so an idle flow asks nothing. After a failure it is back to the configured hosts.
func (c *Cluster) sniffIfDue(ctx context.Context) {
	if !c.settings.Sniff || !c.nodes.claimSniff(c.settings) {
		return
	}
	found, err := c.sniff(ctx)
	if err != nil && ctx.Err() == nil {
		c.log.Warn("cannot list the cluster's nodes, so the HTTP Hosts are used", "error", err)
	}
	if len(found) == 0 {
		found = c.settings.hosts
	}
	c.nodes.replace(found)
}

func (c *Cluster) sniff(ctx context.Context) (found []*url.URL, err error) {
	var reply struct {
		Nodes map[string]struct {
			Roles []string `json:"roles"`
			HTTP  struct {
				Address string `json:"publish_address"`
			} `json:"http"`
		} `json:"nodes"`
	}
	limit := url.Values{"timeout": {timeValue(c.settings.SniffTimeout)}}
	if err := c.callAnyNode(ctx, request{method: http.MethodGet, path: "/_nodes/http", options: options{parameters: limit}}, &reply); err != nil {
		return nil, err
	}
	for _, n := range reply.Nodes {
		name, address, named := strings.Cut(n.HTTP.Address, "/") // "name/ip:port", or "ip:port"
		ip, port, err := net.SplitHostPort(cmp.Or(address, name))
		if err != nil || c.settings.Selector == "SKIP_DEDICATED_MASTERS" && onlyManages(n.Roles) {
			continue
		}
		if !named || name == "" {
			name = ip
		}
		u := *c.settings.hosts[0]
		u.Host = net.JoinHostPort(name, port)
		found = append(found, &u)
	}
	return found, nil
}

func onlyManages(roles []string) bool {
	works := func(role string) bool { return strings.HasPrefix(role, "data") || role == "ingest" }
	return (slices.Contains(roles, "master") || slices.Contains(roles, "cluster_manager")) && !slices.ContainsFunc(roles, works)
}

func timeValue(d time.Duration) string { return fmt.Sprint(d.Milliseconds(), "ms") }
