package fabric

import (
	"math/rand/v2"
	"slices"

	"gobench/mpi"
)

// part is what one rank does in an iteration. The zero part stands by.
type part struct {
	role     mpi.Role
	bytes    int
	to, from []int32
	// slots has, for each message that is received, its number among those that its sender sends.
	slots    []int
	inFlight int
	// adders is the size of the group whose numbers are added up in place of any messages, and place this rank's in it.
	adders, place int
}

// shift adds a message to the member that lies so many places on, and one from the member as far back.
func (p *part) shift(members []int, place, distance int) {
	n := len(members)
	p.slots = append(p.slots, len(p.to))
	p.to, p.from = append(p.to, int32(members[(place+distance)%n])), append(p.from, int32(members[(place+n-distance)%n]))
}

// inRing exchanges so many messages with each neighbour, all in flight at once.
func inRing(members []int, rank, bytes, messages int) (p part) {
	place := slices.Index(members, rank)
	if place < 0 {
		return p
	}
	p = part{role: mpi.Times, bytes: bytes, inFlight: 2 * messages}
	for range messages {
		p.shift(members, place, 1)
		p.shift(members, place, len(members)-1)
	}
	return p
}

// inPair exchanges so many messages with a partner, if that is not negative.
func inPair(rank, partner, bytes, messages int) (p part) {
	if partner < 0 {
		return p
	}
	p = part{role: mpi.Times, bytes: bytes, inFlight: messages}
	for range messages {
		p.shift([]int{rank, partner}, 0, 1)
	}
	return p
}

// inSum adds up 8 bytes with the other members.
func inSum(members []int, rank int) part {
	if place := slices.Index(members, rank); place >= 0 {
		return part{role: mpi.Times, bytes: 8, inFlight: 1, adders: len(members), place: place}
	}
	return part{}
}

// loadInFlight keeps a link busy with small messages. A small group repeats its pattern to have as many.
const loadInFlight = 64

func repeats(members []int) int { return (loadInFlight + len(members) - 2) / (len(members) - 1) }

func inAllToAll(members []int, rank, bytes int) part {
	p, place := part{role: mpi.Loads, bytes: bytes, inFlight: loadInFlight}, slices.Index(members, rank)
	for range repeats(members) {
		for distance := 1; distance < len(members); distance++ {
			p.shift(members, place, distance)
		}
	}
	return p
}

// inIncast has all members send to the first.
func inIncast(members []int, rank, bytes int) part {
	p := part{role: mpi.Loads, bytes: bytes, inFlight: loadInFlight}
	for slot := range repeats(members) {
		if rank != members[0] {
			p.to = append(p.to, int32(members[0]))
			continue
		}
		for _, sender := range members[1:] {
			p.from, p.slots = append(p.from, int32(sender)), append(p.slots, slot)
		}
	}
	return p
}

func shuffled(ranks []int, random *rand.Rand) []int {
	ranks = slices.Clone(ranks)
	random.Shuffle(len(ranks), func(i, j int) { ranks[i], ranks[j] = ranks[j], ranks[i] })
	return ranks
}
