// Command empty is the floor: what starting any Go program costs.
package main

func main() {}
