package quota

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

func TestAHistoryRowReadsAsWithEncodingJSON(t *testing.T) {
	at := time.Date(2026, 12, 1, 9, 30, 0, 5e6, time.UTC)
	full := Reading{Key: SevenDay, Used: 41.5, ResetsAt: at.Add(time.Hour), At: at, Source: FromClient, Absent: true, Machine: `büro "2"`, SecondAccount: true}
	for field, value := range reflect.ValueOf(full).Fields() {
		if value.IsZero() {
			t.Fatalf("give %s a value here, and a case in unmarshalReading", field.Name)
		}
	}
	whole, err := json.Marshal(full)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range []string{
		string(whole) + "\r\n",
		`{"v":1,"key":"five_hour","used":0,"resets_at":null,"at":"2026-12-01T09:30:00Z","later":[1]}`,
		string(whole[:len(whole)-9]),
		string(whole) + string(whole),
		`{"key":"five_hour","used":"12"}`,
		`{"key":"five_hour","used":1e999}`,
		`{"key":"five_hour","at":"yesterday","used":3}`,
	} {
		var got, want Reading
		gotErr, wantErr := unmarshalReading([]byte(row), &got), json.Unmarshal([]byte(row), &want)
		if (gotErr == nil) != (wantErr == nil) || wantErr == nil && got != want {
			t.Errorf("%s\ngot  %+v, %v\nwant %+v, %v", row, got, gotErr, want, wantErr)
		}
	}
}
