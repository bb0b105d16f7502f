// Command copier does the job of bench/flows/telemetry.yaml by hand, as fast as it can. One goroutine turns messages
// into PostgreSQL's binary COPY format, and another sends that and commits the offsets.
// It knows the fields and the columns, and stops at the first thing that goes wrong.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/sync/errgroup"
)

func main() {
	brokers := flag.String("brokers", "", "the broker's address")
	topic := flag.String("topic", "", "the topic of readings")
	group := flag.String("group", "", "the consumer group")
	url := flag.String("url", "", "the database")
	count := flag.Int("count", 0, "how many messages to load")
	flag.Parse()

	client, err := kgo.NewClient(kgo.SeedBrokers(*brokers), kgo.ConsumeTopics(*topic), kgo.ConsumerGroup(*group),
		kgo.DisableAutoCommit(), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.FetchMaxPartitionBytes(4<<20))
	if err != nil {
		log.Fatal(err)
	}
	running, ctx := errgroup.WithContext(context.Background())
	batches := make(chan *batch, 2)
	running.Go(func() error { return read(ctx, client, *count, batches) })
	running.Go(func() error { return write(ctx, client, *url, batches) })
	if err := running.Wait(); err != nil {
		log.Fatal(err)
	}
}

// batch is what one poll gave.
type batch struct {
	rows map[string][]byte // by the kind of machine
	last map[int32]*kgo.Record
}

var spare = sync.Pool{New: func() any { return &batch{map[string][]byte{}, map[int32]*kgo.Record{}} }}

const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
)

func read(ctx context.Context, client *kgo.Client, count int, to chan<- *batch) error {
	defer close(to)
	var p parser
	for count > 0 {
		fetches := client.PollRecords(ctx, 10_000)
		err := fetches.Err()
		b := spare.Get().(*batch)
		clear(b.last)
		pumps, trucks := append(b.rows["pump"][:0], copyHeader...), append(b.rows["truck"][:0], copyHeader...)
		for message := range fetches.RecordsAll() {
			if err == nil && bytes.HasPrefix(message.Key, []byte("pump.")) {
				pumps, err = p.appendRow(pumps, message)
			} else if err == nil && bytes.HasPrefix(message.Key, []byte("truck.")) {
				trucks, err = p.appendRow(trucks, message)
			}
			b.last[message.Partition] = message
			count--
		}
		if err != nil {
			return err
		}
		b.rows["pump"], b.rows["truck"] = append(pumps, copyTrailer...), append(trucks, copyTrailer...)
		select {
		case to <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func write(ctx context.Context, client *kgo.Client, url string, from <-chan *batch) error {
	db, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	for b := range from {
		for kind, rows := range b.rows {
			if _, err := db.CopyFrom(ctx, bytes.NewReader(rows), fmt.Sprintf("COPY %s_readings FROM STDIN BINARY", kind)); err != nil {
				return err
			}
		}
		if err := client.CommitRecords(ctx, slices.Collect(maps.Values(b.last))...); err != nil {
			return err
		}
		spare.Put(b)
	}
	return db.Close(ctx)
}
