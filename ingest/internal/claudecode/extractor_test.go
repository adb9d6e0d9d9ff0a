package claudecode

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bro-audit/fixtures"
	"bro-audit/internal/facts"
)

// Stored files are read again only when Extractor is raised, so the facts that it takes from
// records of every kind are pinned by a sum.
func TestAChangeToExtractionRaisesTheExtractor(t *testing.T) {
	var batches []*facts.Batch
	paths, _ := filepath.Glob("testdata/*.jsonl")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		d := NewDecoder(facts.File{Path: path}, facts.Forgotten{})
		if _, _, err := d.Decode(text, 0, true); err != nil {
			t.Fatal(err)
		}
		batches = append(batches, d.Flush())
	}
	eventful := decodeInPieces(t, fixtures.Eventful().Bytes())
	text, err := json.Marshal(append(batches, &eventful))
	if err != nil || len(batches) == 0 {
		t.Fatalf("%d files, %v", len(batches), err)
	}
	sums := map[int]string{2: "b5a0950c7b8f62e0", 3: "1d209d07cdf7a8eb"}
	if got := fmt.Sprintf("%.8x", sha256.Sum256(text)); got != sums[Extractor] {
		t.Errorf("extraction has changed: raise Extractor, and add its sum %s here", got)
	}
}

func TestUsageAndHooksOfANativeFile(t *testing.T) {
	text, err := os.ReadFile("testdata/native.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	d := NewDecoder(facts.File{}, facts.Forgotten{})
	if _, _, err := d.Decode(text, 0, true); err != nil {
		t.Fatal(err)
	}
	b := d.Flush()
	var hooks []string
	for _, h := range b.Hooks {
		hooks = append(hooks, fmt.Sprint(h.Event, " ", h.Command, " ", h.Outcome))
	}
	for _, c := range [][2]string{
		{fmt.Sprint(b.Turns[0].Usage), "{3 100 50 2000 40}"},
		{fmt.Sprint(hooks), "[PreToolUse lint.sh failed PostToolUse fmt.sh success PreToolUse slow.sh timed_out Stop notify.sh success]"},
		{fmt.Sprint(len(b.Errors), len(b.Damage)), "1 0"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestWhatACallWroteAndHowItWasApproved(t *testing.T) {
	b := decodeInPieces(t, fixtures.Eventful().Bytes())
	write, spawn, shipped := b.Calls[0], b.Calls[1], b.Results[2]
	if !strings.Contains(write.Written, "push") || write.Mode != "acceptEdits" || spawn.Named != "menu.yml" {
		t.Errorf("got %+v and %+v", write, spawn)
	}
	if wait := shipped.Approval.Started.Sub(b.Calls[2].Time); wait != time.Second || !shipped.Approval.ByPerson() {
		t.Errorf("got %+v after %v", shipped.Approval, wait)
	}
	if !strings.Contains(shipped.Echoed, "push") || shipped.Changed != "menu.yml" {
		t.Errorf("got %+v", shipped.Witness)
	}
}
