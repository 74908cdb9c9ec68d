package dashboard

import (
	"crypto/sha256"
	"sync"
	"time"
)

// store keeps values under random handles, for a fixed life and up to a fixed
// number. When it is full, the oldest value makes way.
type store[T any] struct {
	life     time.Duration
	capacity int

	mu sync.Mutex
	// The keys are digests, so that the time of a lookup says nothing of a handle.
	entries map[digest]entry[T]
}

type digest = [sha256.Size]byte

type entry[T any] struct {
	value   T
	expires time.Time
}

func newStore[T any](life time.Duration, capacity int) *store[T] {
	return &store[T]{life: life, capacity: capacity, entries: map[digest]entry[T]{}}
}

func (s *store[T]) add(now time.Time, handle string, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.entries) >= s.capacity {
		s.dropOldest()
	}
	s.entries[sha256.Sum256([]byte(handle))] = entry[T]{value, now.Add(s.life)}
}

func (s *store[T]) dropOldest() {
	var (
		oldest digest
		first  time.Time
	)
	for key, e := range s.entries {
		if first.IsZero() || e.expires.Before(first) {
			oldest, first = key, e.expires
		}
	}
	delete(s.entries, oldest)
}

func (s *store[T]) get(now time.Time, handle string) (T, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live(now, sha256.Sum256([]byte(handle)))
}

// take is get, after which the handle is void.
func (s *store[T]) take(now time.Time, handle string) (T, bool) {
	key := sha256.Sum256([]byte(handle))
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.entries, key)
	return s.live(now, key)
}

func (s *store[T]) live(now time.Time, key digest) (value T, found bool) {
	e, found := s.entries[key]
	if !found || !now.Before(e.expires) {
		return value, false
	}
	return e.value, true
}
