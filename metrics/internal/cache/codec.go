package cache

import (
	"encoding/binary"
	"reflect"
	"sync"
	"unsafe"
)

// A value must come back exactly as it was. gob takes a pointer to 0 for nil, and like JSON it leaves out
// unexported fields, so this file copies every field, whatever is added later. Only the same build reads it.

func encode[T any](to []byte, v *T) []byte {
	return layoutOf(reflect.TypeFor[T]()).write(to, unsafe.Pointer(v))
}

func decode[T any](from []byte, v *T) {
	(&reader{from, map[string]string{}}).read(layoutOf(reflect.TypeFor[T]()), unsafe.Pointer(v))
}

// layout lists the fields of a type and of the structs in it. Any other type is its own only field.
type layout []field

type field struct {
	offset uintptr
	kind   reflect.Kind
	typ    reflect.Type
	elem   func() layout // of a pointer, a slice or a map; lazy, since a type can hold itself
}

var layouts sync.Map // by reflect.Type

func layoutOf(t reflect.Type) layout {
	known, ok := layouts.Load(t)
	if !ok {
		known, _ = layouts.LoadOrStore(t, layout{}.with(t, 0))
	}
	return known.(layout)
}

func (l layout) with(t reflect.Type, offset uintptr) layout {
	if t.Kind() != reflect.Struct {
		return append(l, field{offset, t.Kind(), t, sync.OnceValue(func() layout { return layoutOf(t.Elem()) })})
	}
	for f := range t.Fields() {
		l = l.with(f.Type, offset+f.Offset)
	}
	return l
}

// copyOf returns the address of a copy of v.
func copyOf(v reflect.Value) unsafe.Pointer {
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return copied.UnsafePointer()
}

// write starts each field with a number, which is 0 only for its zero value. So nil stays apart from empty.
func (l layout) write(to []byte, value unsafe.Pointer) []byte {
	for i := range l {
		f := &l[i]
		switch at := unsafe.Add(value, f.offset); f.kind {
		case reflect.Bool:
			to = append(to, *(*byte)(at))
		case reflect.Int, reflect.Int64, reflect.Uint64, reflect.Float64:
			to = binary.AppendUvarint(to, *(*uint64)(at))
		case reflect.String:
			to = append(binary.AppendUvarint(to, uint64(len(*(*string)(at)))), *(*string)(at)...)
		case reflect.Pointer, reflect.Slice, reflect.Map:
			to = f.writeElems(to, at)
		default:
			panic("cache: cannot hold a " + f.typ.String())
		}
	}
	return to
}

func (f *field) writeElems(to []byte, at unsafe.Pointer) []byte {
	first := *(*unsafe.Pointer)(at)
	switch {
	case first == nil:
		return append(to, 0)
	case f.kind == reflect.Pointer:
		return f.elem().write(append(to, 1), first)
	case f.kind == reflect.Slice:
		n, size := len(*(*[]byte)(at)), f.typ.Elem().Size()
		to = binary.AppendUvarint(to, uint64(1+n))
		for i := range uintptr(n) {
			to = f.elem().write(to, unsafe.Add(first, i*size))
		}
		return to
	}
	m := reflect.NewAt(f.typ, at).Elem()
	to = binary.AppendUvarint(to, uint64(1+m.Len()))
	for key, value := range m.Seq2() {
		to = f.elem().write(layoutOf(key.Type()).write(to, copyOf(key)), copyOf(value))
	}
	return to
}

type reader struct {
	rest  []byte
	texts map[string]string
}

// read fills in a zero value.
func (r *reader) read(l layout, value unsafe.Pointer) {
	for i := range l {
		n, size := binary.Uvarint(r.rest)
		if r.rest = r.rest[size:]; n == 0 {
			continue
		}
		switch f, at := &l[i], unsafe.Add(value, l[i].offset); f.kind {
		case reflect.Bool:
			*(*bool)(at) = true
		case reflect.String: // most are the same as many others
			text, known := r.texts[string(r.rest[:n])]
			if !known {
				text = string(r.rest[:n])
				r.texts[text] = text
			}
			*(*string)(at), r.rest = text, r.rest[n:]
		case reflect.Pointer:
			*(*unsafe.Pointer)(at) = reflect.New(f.typ.Elem()).UnsafePointer()
			r.read(f.elem(), *(*unsafe.Pointer)(at))
		case reflect.Slice, reflect.Map:
			r.readElems(f, reflect.NewAt(f.typ, at).Elem(), int(n-1))
		default:
			*(*uint64)(at) = n
		}
	}
}

func (r *reader) readElems(f *field, v reflect.Value, n int) {
	if f.kind == reflect.Slice {
		v.Set(reflect.MakeSlice(f.typ, n, n))
		for i := range n {
			r.read(f.elem(), v.Index(i).Addr().UnsafePointer())
		}
		return
	}
	v.Set(reflect.MakeMap(f.typ))
	for range n {
		key, value := reflect.New(f.typ.Key()), reflect.New(f.typ.Elem())
		r.read(layoutOf(f.typ.Key()), key.UnsafePointer())
		r.read(f.elem(), value.UnsafePointer())
		v.SetMapIndex(key.Elem(), value.Elem())
	}
}
