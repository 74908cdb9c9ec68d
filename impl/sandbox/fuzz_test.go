package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

// FuzzFinishedAt holds that only a date makes an orphan expire, and never the
// zero time or one in the future.
func FuzzFinishedAt(f *testing.F) {
	for _, seed := range []string{
		"", "not a date", "0001-01-01T00:00:00Z", "0001-01-01T01:00:00+01:00", "2020-05-28T13:45:00.123456789Z",
		"2020-05-28T13:45:00-08:00", "9999-12-31T23:59:59Z", "2020-02-30T00:00:00Z", "2020-05-28", "1590673500",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !expired(Container{State: stateExited, Finished: parseTime(text)}, time.Minute) {
			return
		}
		var year, month, day int
		_, err := fmt.Sscanf(text, "%4d-%2d-%2dT", &year, &month, &day)
		if err != nil || year > time.Now().Year()+1 || text == "0001-01-01T00:00:00Z" {
			t.Fatalf("an orphan that finished at %q has expired", text)
		}
	})
}

// FuzzTimeForms holds that an instant is read back with any number of
// fractional digits, and in any zone.
func FuzzTimeForms(f *testing.F) {
	for digits := range uint8(10) {
		f.Add(uint32(1_780_000_000), uint32(123_456_789), digits, int8(digits)*11-48)
	}
	f.Fuzz(func(t *testing.T, seconds, nanoseconds uint32, digits uint8, quarters int8) {
		at := time.Unix(int64(seconds), int64(nanoseconds)).In(time.FixedZone("", int(quarters%96)*15*60))
		fraction := fmt.Sprintf("%09d", at.Nanosecond())[:digits%10]
		text := at.Format("2006-01-02T15:04:05") + strings.TrimSuffix("."+fraction, ".") + at.Format("Z07:00")

		unit := time.Second
		for range fraction {
			unit /= 10
		}
		if got := parseTime(text); !got.Equal(at.Truncate(unit)) {
			t.Fatalf("%s was read as %s", text, got)
		}
	})
}

// FuzzLabels holds that a label of ours is read back, in either CLI's form,
// whatever the text that it was made from.
func FuzzLabels(f *testing.F) {
	for _, seed := range []string{"", "t1", "a,hermes-private=1", `"`, "😀\n\t", strings.Repeat("a", 64)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, task string) {
		id := identity{task: task, profile: "work", home: "/home"}
		object := map[string]string{}
		for _, label := range id.labels() {
			name, value, _ := strings.Cut(label, "=")
			object[name] = value
		}
		for _, form := range []any{strings.Join(id.labels(), ","), object} {
			printed, _ := json.Marshal(form)
			if got := parseLabels(string(printed)); !id.adopts(got) || got[labelTask] != sanitize(task) || len(got) != len(object) {
				t.Fatalf("%s was read as %v", printed, got)
			}
		}
	})
}
