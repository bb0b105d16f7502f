// Command loader does the benchmark's job by hand, as fast as it can, and so sets the ceiling for Weir.
// It knows the topic's fields and the table's columns, and stops at the first thing that goes wrong.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

func main() {
	brokers := flag.String("brokers", "", "the broker's address")
	topic := flag.String("topic", "", "the topic of orders")
	group := flag.String("group", "", "the consumer group")
	dsn := flag.String("dsn", "", "the database, as the MySQL driver names it")
	count := flag.Int("count", 0, "how many messages to load")
	tidy := flag.Bool("tidy", false, "do the nine-step flow's job: trim SO, add two columns, and REPLACE")
	flag.Parse()

	client, err := kgo.NewClient(kgo.SeedBrokers(*brokers), kgo.ConsumeTopics(*topic), kgo.ConsumerGroup(*group),
		kgo.DisableAutoCommit(), kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	if err != nil {
		log.Fatal(err)
	}
	running, ctx := errgroup.WithContext(context.Background())
	batches := make(chan *batch, 2)
	running.Go(func() error { return read(ctx, client, *count, *tidy, batches) })
	running.Go(func() error { return write(ctx, client, *dsn, *tidy, batches) })
	if err := running.Wait(); err != nil {
		log.Fatal(err)
	}
}
