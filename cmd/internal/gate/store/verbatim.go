package store

import (
	"encoding/json"
	"unicode/utf8"
)

// Verbatim is a string that is stored byte for byte. A JSON string cannot hold
// bytes that are not UTF-8, so a Verbatim with any is stored as {"base64": "…"}.
type Verbatim string

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (v Verbatim) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(v)) {
		return json.Marshal(string(v))
	}
	return json.Marshal(encodedBytes{[]byte(v)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Verbatim) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return json.Unmarshal(data, (*string)(v))
	}
	var encoded encodedBytes
	err := json.Unmarshal(data, &encoded)
	*v = Verbatim(encoded.Base64)
	return err
}
