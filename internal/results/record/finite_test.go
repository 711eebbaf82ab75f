package record

import (
	"math"
	"reflect"
	"testing"
)

// eachFloat fills a value with one of everything, and visits every float64 in it.
func eachFloat(v reflect.Value, visit func(set func(float64))) {
	switch v.Kind() {
	case reflect.Float64:
		visit(v.SetFloat)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		eachFloat(v.Elem(), visit)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		eachFloat(v.Index(0), visit)
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		visit(func(f float64) { v.SetMapIndex(reflect.ValueOf("p90"), reflect.ValueOf(f)) })
	case reflect.Struct:
		for i := range v.NumField() {
			eachFloat(v.Field(i), visit)
		}
	default:
	}
}

// A field that is added to Metric is tested without being named here.
func TestFiniteSeesEveryNumber(t *testing.T) {
	var m Metric
	eachFloat(reflect.ValueOf(&m).Elem(), func(set func(float64)) {
		for _, f := range []float64{math.NaN(), math.Inf(1), 1} {
			set(f)
			if res := (Result{Metrics: map[string]Metric{"m": m}}); res.Finite() != (f == 1) {
				t.Errorf("Finite is %v of %+v", res.Finite(), m)
			}
		}
	})
	if res := (Result{Info: Values{"x": Float(math.NaN())}}); res.Finite() {
		t.Error("a fact that is NaN passes")
	}
}
