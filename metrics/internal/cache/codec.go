package cache

import (
	"encoding/binary"
	"math"
	"reflect"
	"unsafe"
)

// A value must come back exactly as it was. gob takes a pointer to 0 for nil, and like JSON it leaves out
// unexported fields, so this file copies every field, whatever is added later. Only the same build reads it.

func encode[T any](to []byte, v *T) []byte { return write(to, reflect.ValueOf(v).Elem()) }

func decode[T any](from []byte, v *T) {
	(&reader{from, map[string]string{}}).read(reflect.ValueOf(v).Elem())
}

// field returns a field of an addressable struct, as if it were exported.
func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), unsafe.Pointer(f.UnsafeAddr())).Elem()
}

func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// write starts a value with 0 if it is its type's zero value, so that nil stays apart from empty.
func write(to []byte, v reflect.Value) []byte {
	if v.Kind() != reflect.Struct && v.IsZero() {
		return append(to, 0)
	}
	switch v.Kind() {
	case reflect.Bool:
		return append(to, 1)
	case reflect.Int, reflect.Int64:
		return binary.AppendUvarint(to, uint64(v.Int()))
	case reflect.Uint64:
		return binary.AppendUvarint(to, v.Uint())
	case reflect.Float64:
		return binary.AppendUvarint(to, math.Float64bits(v.Float()))
	case reflect.String:
		return append(binary.AppendUvarint(to, uint64(v.Len())), v.String()...)
	case reflect.Pointer:
		return write(append(to, 1), v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			to = write(to, field(v, i))
		}
	case reflect.Slice:
		to = binary.AppendUvarint(to, uint64(1+v.Len()))
		for i := range v.Len() {
			to = write(to, v.Index(i))
		}
	case reflect.Map:
		to = binary.AppendUvarint(to, uint64(1+v.Len()))
		for key, value := range v.Seq2() {
			to = write(write(to, addressable(key)), addressable(value))
		}
	default:
		panic("cache: cannot hold a " + v.Type().String())
	}
	return to
}

type reader struct {
	rest  []byte
	texts map[string]string
}

// read fills in a zero value.
func (r *reader) read(v reflect.Value) {
	if v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			r.read(field(v, i))
		}
		return
	}
	n, size := binary.Uvarint(r.rest)
	if r.rest = r.rest[size:]; n == 0 {
		return
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(n))
	case reflect.Uint64:
		v.SetUint(n)
	case reflect.Float64:
		v.SetFloat(math.Float64frombits(n))
	case reflect.String: // most are the same as many others
		text, known := r.texts[string(r.rest[:n])]
		if !known {
			text = string(r.rest[:n])
			r.texts[text] = text
		}
		v.SetString(text)
		r.rest = r.rest[n:]
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		r.read(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), int(n-1), int(n-1)))
		for i := range v.Len() {
			r.read(v.Index(i))
		}
	default:
		v.Set(reflect.MakeMap(v.Type()))
		for range n - 1 {
			key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
			r.read(key)
			r.read(value)
			v.SetMapIndex(key, value)
		}
	}
}
