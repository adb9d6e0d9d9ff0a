package reports

import (
	"bro-audit/internal/words"
	"bro-audit/metrics/policy"
	"bro-audit/metrics/report"
	"slices"
)

// This file words the bill. None of it is escaped yet.

// billNote says how to read the bill's figures.
func billNote(r *report.Report) string {
	prices := "Dollars are API list prices"
	if policy.Value(r.Inputs.USD, 0) > 0 {
		prices += ", at which these sessions cost " + words.Dollars(r.Inputs.USD) + " in all"
	}
	return prices + ". Hooks took at least the time shown, since quiet runs leave no record. ~ marks an estimate."
}

// billKind is how a kind of cost is put to the reader.
type billKind struct {
	Kind   report.BillKind
	Title  string // of all items of the kind
	Lead   string // goes before the name of one item
	Counts string // what an item's count is of
}

var billKinds = []billKind{
	{report.BillHookTime, "Waiting for hooks", "waiting for the hook", "run"},
	{report.BillPrompts, "Permission prompts", "permission prompts for", "prompt"},
	{report.BillObjections, "Work that hooks demanded", "extra work demanded by the hook", "objection"},
	{report.BillBlocks, "Refusals", "recovering from refusals:", "block"},
	{report.BillInjected, "Added context", "context added by", "time"},
}

func kindOf(item report.BillItem) billKind {
	for _, k := range billKinds {
		if k.Kind == item.Kind {
			return k
		}
	}
	return billKind{item.Kind, string(item.Kind), string(item.Kind), "time"}
}

// chargedFor says what an item of the bill is for: "waiting for the hook sync.sh".
func chargedFor(item report.BillItem) string {
	return kindOf(item).Lead + " " + words.Clip(named(item.Name, item.Label), 100)
}

// charged returns the items that cost anything. A refusal at which the agent gave up costs nothing.
func charged(bill []report.BillItem) []report.BillItem {
	return slices.DeleteFunc(slices.Clone(bill), func(item report.BillItem) bool {
		return item.Weight() == 0 && policy.Value(item.Tokens, 0) == 0
	})
}

// billTotal sums up the bill. The episodes of several causes can share turns, so their total comes from r.Spent.
func billTotal(r *report.Report) (total report.Charge) {
	if len(r.Episodes) > 0 {
		total = report.Charge{Count: len(r.Episodes), Turns: &r.Spent.Turns, Seconds: r.Spent.Seconds, USD: r.Spent.USD}
	}
	for _, item := range r.Bill {
		if item.Kind != report.BillBlocks {
			total = total.Plus(item.Charge)
		}
	}
	return total
}

// estimate marks a figure of an estimated charge.
func estimate(c report.Charge, figure string) string {
	if !c.Estimated || figure == "" || figure[0] == '<' {
		return figure
	}
	return "~" + figure
}

func chargeTime(c report.Charge) string { return estimate(c, seconds(c.Seconds)) }

func chargeTurns(c report.Charge) string { return nonZero(policy.Value(c.Turns, 0)) }

func chargeTokens(c report.Charge) string { return estimate(c, nonZero(policy.Value(c.Tokens, 0))) }

func chargeDollars(c report.Charge) string {
	if c.USD == nil {
		return ""
	}
	return estimate(c, words.Dollars(c.USD))
}

var billColumns = []column[report.BillItem]{
	flexible("For", chargedFor),
	right("Times", func(i report.BillItem) string { return words.Number(i.Count) }),
	right("Time", func(i report.BillItem) string { return chargeTime(i.Charge) }),
	right("Turns", func(i report.BillItem) string { return chargeTurns(i.Charge) }),
	right("Tokens", func(i report.BillItem) string {
		if i.Kind != report.BillInjected { // Those of turns are mostly cache reads, so the dollars say more.
			return ""
		}
		return chargeTokens(i.Charge)
	}),
	right("USD", func(i report.BillItem) string { return chargeDollars(i.Charge) }),
}
