package scripttest

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/itchyny/gojq"
	"github.com/rogpeppe/go-internal/testscript"
)

// strictFunctions refuse what jq lets pass when a field is missing or a list is empty.
const strictFunctions = `
def plain_length: length;
def plain_has($key): has($key);
def present($what): if . == null then error("\($what) of a missing value") end;
def length: present("length") | plain_length;
def has($key): present("has") | plain_has($key);
def all(values; test): if isempty(values) then error("all of nothing") else isempty(values | select(test | not)) end;
def all(test): all(.[]; test);
def all: all(.);
def operands($left; $right; $text):
	if $left == null or $right == null then error("a value is missing in \($text)")
	elif ($left | type) != ($right | type) then error("the types differ in \($text)") end;
def not_both_missing($left; $right; $text): if $left == null and $right == null then error("both values are missing in \($text)") end;
`

// guards names the function of strictFunctions that checks an operator's operands.
var guards = map[gojq.Operator]string{
	gojq.OpEq: "not_both_missing", gojq.OpNe: "operands", gojq.OpAdd: "operands",
	gojq.OpLt: "operands", gojq.OpLe: "operands", gojq.OpGt: "operands", gojq.OpGe: "operands",
}

func holds(ts *testscript.TestScript, args []string) {
	if len(args) != 2 {
		ts.Fatalf("holds takes a file and one filter; quote the filter")
	}
	var text string
	if args[0] == "last" {
		text = lastRun(ts)
	} else {
		text = ts.ReadFile(args[0])
	}
	if err := checkFilter(args[1], text); err != nil {
		ts.Fatalf("%v, on %.3000s", err, strings.Join(strings.Fields(text), " "))
	}
}

// checkFilter returns an error unless the filter gives one or more answers, all true.
func checkFilter(filter, text string) error {
	var document any // jq's own model of JSON
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return err
	}
	query, err := gojq.Parse(filter)
	if err != nil {
		return err
	}
	guardOperators(reflect.ValueOf(query))
	answers, n := mustParse(strictFunctions+query.String()).Run(document), 0
	for answer, ok := answers.Next(); ok; answer, ok = answers.Next() {
		if answer != true {
			return fmt.Errorf("the filter gives %v", answer)
		}
		n++
	}
	if n == 0 {
		return errors.New("the filter gives nothing")
	}
	return nil
}

// guardOperators rewrites a syntax tree, since jq cannot redefine an operator. A comparison with the word null
// asks on purpose whether a value is missing, and stays as it is.
func guardOperators(node reflect.Value) {
	switch node.Kind() {
	case reflect.Slice:
		for i := range node.Len() {
			guardOperators(node.Index(i))
		}
	case reflect.Struct:
		for _, field := range node.Fields() {
			guardOperators(field)
		}
	case reflect.Pointer:
		q, isQuery := reflect.TypeAssert[*gojq.Query](node)
		if !isQuery || q == nil || guards[q.Op] == "" || q.Left.String() == "null" || q.Right.String() == "null" {
			guardOperators(node.Elem())
			return
		}
		text, _ := json.Marshal(q.String()) // a string always encodes
		guardOperators(node.Elem())
		const guarded = "((%s) as $_left | (%s) as $_right | %s($_left; $_right; %s) | $_left %s $_right)"
		*q = gojq.Query{FuncDefs: q.FuncDefs, Term: mustParse(fmt.Sprintf(guarded, q.Left, q.Right, guards[q.Op], text, q.Op)).Term}
	}
}

func mustParse(filter string) *gojq.Query {
	query, err := gojq.Parse(filter)
	if err != nil {
		panic(fmt.Sprintf("%v in %s", err, filter))
	}
	return query
}
