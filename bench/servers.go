//go:build linux

package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

// servers is a scratch topic and a scratch database, both called name.
type servers struct {
	name     string
	brokers  string
	url, dsn string // the database, for Weir and for the driver
	kafka    *kgo.Client
	db       *sql.DB
}

// withServers makes the scratch places, calls use, and removes them.
func withServers(ctx context.Context, use func(*servers) error) (err error) {
	s := &servers{name: "weir_bench_" + strings.ToLower(rand.Text()[:10]), brokers: os.Getenv("WEIR_TEST_KAFKA")}
	address, err := url.Parse(os.Getenv("WEIR_TEST_MARIADB"))
	if err != nil || s.brokers == "" || address.Host == "" {
		return errors.New("WEIR_TEST_KAFKA and WEIR_TEST_MARIADB must name the servers; bench/run sets them")
	}
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User = "tcp", address.Host, address.User.Username()
	config.Passwd, _ = address.User.Password()
	serverDSN := config.FormatDSN()
	address.Path, config.DBName = "/"+s.name, s.name
	s.url, s.dsn = address.String(), config.FormatDSN()

	cleanUp := context.WithoutCancel(ctx)
	if err := execute(ctx, serverDSN, "CREATE DATABASE "+s.name+" CHARACTER SET utf8mb4"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, execute(cleanUp, serverDSN, "DROP DATABASE "+s.name)) }()
	if s.db, err = sql.Open("mysql", s.dsn); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.db.Close()) }()

	s.kafka, err = kgo.NewClient(kgo.SeedBrokers(s.brokers), kgo.DefaultProduceTopic(s.name),
		kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		return err
	}
	defer s.kafka.Close()
	admin := kadm.NewClient(s.kafka)
	if _, err := admin.CreateTopic(ctx, 3, 1, nil, s.name); err != nil {
		return err
	}
	err = use(s)
	_, failed := admin.DeleteTopic(cleanUp, s.name)
	return errors.Join(err, failed)
}

func execute(ctx context.Context, dsn, statement string) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement)
	return errors.Join(err, db.Close())
}

func (s *servers) publish(ctx context.Context, orders []order) error {
	messages := make([]*kgo.Record, len(orders))
	for i, o := range orders {
		messages[i] = kgo.KeySliceRecord([]byte(o.MO), o.message())
	}
	return s.kafka.ProduceSync(ctx, messages...).FirstErr()
}

func (s *servers) emptyTable(ctx context.Context, j job) error {
	if _, err := s.db.ExecContext(ctx, "DROP TABLE IF EXISTS orders"); err != nil {
		return err
	}
	_, err := s.db.ExecContext(ctx, j.createTable())
	return err
}

func (s *servers) newGroup() string { return s.name + "_" + rand.Text()[:6] }

// parameters returns those of a flow that reads the topic from its start.
func (s *servers) parameters(more ...string) []string {
	return append(more, "brokers="+s.brokers, "topic="+s.name, "group="+s.newGroup(), "url="+s.url)
}
