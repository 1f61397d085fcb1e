package refract_test

import (
	"context"
	"fmt"
	"log"

	"github.com/refract/refract"
)

func ExampleCompare() {
	load := func(name string) *refract.Module {
		m, err := refract.Load(context.Background(), "internal/shaders/data/"+name)
		if err != nil {
			log.Fatal(err)
		}
		return m
	}
	c, err := refract.Compare(context.Background(), load("bit_mixer.spv"), load("bit_mixer.opt.spv"),
		refract.CompareOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Verdict)
	// Output: equal
}
