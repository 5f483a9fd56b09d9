package transcript_test

import (
	"fmt"
	"log"

	"github.com/glidepath/glidepath/transcript"
)

// configDir stands for the client's config folder, which is ~/.claude by default.
const configDir = "testdata/claude"

// A request can be in several transcripts, so keep the best copy of each.
func ExampleScan() {
	files, err := transcript.Find(configDir)
	if err != nil {
		log.Fatal(err)
	}
	best := map[string]transcript.Request{}
	for batch := range transcript.Scan(files) {
		if batch.Err != nil {
			log.Fatal(batch.Err)
		}
		for _, request := range batch.Requests {
			if request.Rank() >= best[request.ID].Rank() {
				best[request.ID] = request
			}
		}
	}
	var output int64
	for _, request := range best {
		output += request.Output
	}
	fmt.Println(len(best), "requests with", output, "tokens of output")
	// Output: 2 requests with 470 tokens of output
}

func ExampleLastReply() {
	reply, err := transcript.LastReply(transcript.Locate(configDir, "4f2a"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Tokens, "tokens of context on", reply.Model)
	// Output: 18902 tokens of context on claude-opus-5-6
}

func ExampleTitle() {
	title, err := transcript.Title(transcript.Locate(configDir, "4f2a"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(title)
	// Output: Fix the login
}
