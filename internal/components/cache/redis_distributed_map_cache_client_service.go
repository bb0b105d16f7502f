package cache

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/weirflow/weir/sdk"
)

// RedisDistributedMapCacheClientService keeps a cache in Redis, as plain strings under their own keys.
type RedisDistributedMapCacheClientService struct {
	// The Redis to use.
	Pool RedisPool `prop:"Redis Connection Pool" was:"redis-connection-pool"`
	// How long an entry lasts after it was last written. With 0 it does not expire.
	TTL time.Duration `prop:"TTL" was:"redis-cache-ttl" default:"0 secs"`
}

func (s *RedisDistributedMapCacheClientService) Validate() error {
	if 0 < s.TTL && s.TTL < time.Millisecond {
		return sdk.Invalid("TTL", "must be 0, or at least a millisecond")
	}
	return nil
}

func get(ctx context.Context, client redis.Cmdable, key string) (value []byte, found bool, err error) {
	if value, err = client.Get(ctx, key).Bytes(); errors.Is(err, redis.Nil) {
		return nil, false, nil
	}
	return value, err == nil, err
}

func (s *RedisDistributedMapCacheClientService) Get(ctx context.Context, key string) (value []byte, found bool, err error) {
	err = s.Pool.WithRedis(func(client redis.UniversalClient) (err error) {
		value, found, err = get(ctx, client, key)
		return err
	})
	return value, found, err
}

func (s *RedisDistributedMapCacheClientService) Put(ctx context.Context, key string, value []byte) error {
	return s.Pool.WithRedis(func(client redis.UniversalClient) error { return client.Set(ctx, key, value, s.TTL).Err() })
}

func (s *RedisDistributedMapCacheClientService) PutIfAbsent(ctx context.Context, key string, value []byte) (existing []byte, stored bool, err error) {
	err = s.Pool.WithRedis(func(client redis.UniversalClient) (err error) {
		for found := false; !found && err == nil; existing, found, err = get(ctx, client, key) {
			if stored, err = client.SetNX(ctx, key, value, s.TTL).Result(); stored || err != nil {
				break
			}
		}
		return err
	})
	return existing, stored, err
}

func (s *RedisDistributedMapCacheClientService) CompareAndSwap(ctx context.Context, key string, old, value []byte) (bool, error) {
	return s.ifHolds(ctx, key, old, func(pipe redis.Pipeliner) error { return pipe.Set(ctx, key, value, s.TTL).Err() })
}

// CompareAndRemove removes key only if it holds old.
func (s *RedisDistributedMapCacheClientService) CompareAndRemove(ctx context.Context, key string, old []byte) (bool, error) {
	return s.ifHolds(ctx, key, old, func(pipe redis.Pipeliner) error { return pipe.Del(ctx, key).Err() })
}

// ifHolds uses WATCH, since scripts are often forbidden.
func (s *RedisDistributedMapCacheClientService) ifHolds(ctx context.Context, key string, old []byte, change func(redis.Pipeliner) error) (swapped bool, err error) {
	attempt := func(tx *redis.Tx) error {
		present, found, err := get(ctx, tx, key)
		if found && bytes.Equal(present, old) {
			_, err = tx.TxPipelined(ctx, change)
			swapped = err == nil
		}
		return err
	}
	err = s.Pool.WithRedis(func(client redis.UniversalClient) error {
		for {
			if err := client.Watch(ctx, attempt, key); !errors.Is(err, redis.TxFailedErr) {
				return err
			}
		}
	})
	return swapped, err
}

func (s *RedisDistributedMapCacheClientService) Remove(ctx context.Context, key string) (found bool, err error) {
	err = s.Pool.WithRedis(func(client redis.UniversalClient) error {
		removed, err := client.Del(ctx, key).Result()
		found = removed > 0
		return err
	})
	return found, err
}
