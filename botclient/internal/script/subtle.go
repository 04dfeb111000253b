package script

import (
	"crypto/hmac"
	"crypto/sha1" //nolint:gosec // Web Crypto has it
	"crypto/sha256"
	"crypto/sha512"
	"hash"

	"github.com/dop251/goja"
)

// The functions here serve web/subtle.js, which checks their arguments.

var hashes = map[string]func() hash.Hash{"SHA-1": sha1.New, "SHA-256": sha256.New, "SHA-384": sha512.New384, "SHA-512": sha512.New}

func (rt *Runtime) digest(name string, data goja.Value) goja.ArrayBuffer {
	return rt.sum(hashes[name](), data)
}

func (rt *Runtime) hmac(name string, key, data goja.Value) goja.ArrayBuffer {
	return rt.sum(hmac.New(hashes[name], rt.bytes(key, "a key")), data)
}

func (rt *Runtime) sum(h hash.Hash, data goja.Value) goja.ArrayBuffer {
	h.Write(rt.bytes(data, "the data"))
	return rt.vm.NewArrayBuffer(h.Sum(nil))
}
