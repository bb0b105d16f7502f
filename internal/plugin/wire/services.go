package wire

import (
	"context"
	"crypto/x509"
	"fmt"
	"reflect"
	"slices"

	"github.com/weirflow/weir/internal/decl"
	"github.com/weirflow/weir/sdk"
	"github.com/weirflow/weir/sdk/record"
)

// Offers is a set of the interfaces that cross between processes, with a bit for each place in crossing.
type Offers uint64

// trustingTLS is a TLS service that can list the authorities that it trusts, which a tls.Config cannot.
type trustingTLS interface {
	sdk.TLSService
	Authorities() []*x509.Certificate
}

// crossing only grows. No two of its interfaces have a method of one name, so one value can stand in for any set of them.
var crossing = []reflect.Type{
	reflect.TypeFor[record.ReaderService](), reflect.TypeFor[record.WriterService](), reflect.TypeFor[record.SchemaRegistry](),
	reflect.TypeFor[record.LookupService](), reflect.TypeFor[record.SchemaReferenceReader](), reflect.TypeFor[record.SchemaReferenceWriter](),
	reflect.TypeFor[sdk.Cache](), reflect.TypeFor[sdk.TLSService](),
}

// OffersTLS crosses only from Weir to a plug-in: TLSConfig has no error by which to tell that its process is down.
const OffersTLS Offers = 1 << 7

// OffersOf returns the interfaces through which another process can use a service of the given type.
func OffersOf(service reflect.Type) (offers Offers) {
	for i, iface := range crossing {
		offers |= Offers(bit(service.Implements(iface), 1<<i))
	}
	if !service.Implements(reflect.TypeFor[trustingTLS]()) {
		offers &^= OffersTLS
	}
	return offers
}

// Needs returns the interfaces that together have the methods of iface, or 0 if one of its methods cannot cross.
func Needs(iface reflect.Type) (needs Offers) {
	for wanted := range iface.Methods() {
		i := slices.IndexFunc(crossing, func(candidate reflect.Type) bool {
			return slices.ContainsFunc(slices.Collect(candidate.Methods()), func(m reflect.Method) bool {
				return m.Name == wanted.Name && m.Type == wanted.Type
			})
		})
		if i < 0 {
			return 0
		}
		needs |= 1 << i
	}
	return needs
}

// Cover tells whether a service with these offers meets needs.
func (offers Offers) Cover(needs Offers) bool { return needs != 0 && needs&^offers == 0 }

// Interface returns the one interface in the set, or nil if it has another number.
func (offers Offers) Interface() reflect.Type {
	for i, iface := range crossing {
		if offers == 1<<i {
			return iface
		}
	}
	return nil
}

// Service is a service of the other process.
type Service struct {
	Type   string
	Offers Offers
	Keys   []string // that a lookup requires
	// Reach returns the link to its process, and its number there.
	Reach func(context.Context) (*Link, uint64, error)
}

// As returns a stand-in for the service. Its error continues `service "NAME"`.
func (s *Service) As(iface reflect.Type) (any, error) {
	needs := Needs(iface)
	if needs == 0 || needs&OffersTLS != 0 && s.Offers&OffersTLS == 0 {
		return nil, fmt.Errorf("is a %s, which cannot be used as a %s from another program; between Weir and a plug-in, or two plug-ins "+
			"or versions, only record readers and writers, schema registries and references, lookups, caches and Weir's own TLS services can",
			s.Type, iface.Name())
	}
	if !s.Offers.Cover(needs) {
		return nil, fmt.Errorf("is a %s, which is not a %s", s.Type, iface.Name())
	}
	all := standIn{readerStandIn{s}, writerStandIn{s}, registryStandIn{s}, lookupStandIn{s},
		referenceReaderStandIn{s}, referenceWriterStandIn{s}, cacheStandIn{s}, tlsStandIn{s}}
	// The narrowest will do, so that a component which tests for another interface is not misled.
	for _, one := range []any{
		all.readerStandIn, all.writerStandIn, all.registryStandIn, all.lookupStandIn,
		all.referenceReaderStandIn, all.referenceWriterStandIn, all.cacheStandIn, all.tlsStandIn,
	} {
		if reflect.TypeOf(one).Implements(iface) {
			return one, nil
		}
	}
	return all, nil
}

type standIn struct {
	readerStandIn
	writerStandIn
	registryStandIn
	lookupStandIn
	referenceReaderStandIn
	referenceWriterStandIn
	cacheStandIn
	tlsStandIn
}

// begin starts a talk with the service, and its first message.
func (s *Service) begin(ctx context.Context, first kind) (*Talk, *Writer, error) {
	link, number, err := s.Reach(ctx)
	if err != nil {
		return nil, nil, err
	}
	return link.begin(ctx, first), NewWriter().Uint(number), nil
}

// call makes one request of the service.
func (s *Service) call(ctx context.Context, op Op, lent *lender, write func(*Writer), read func(*Talk, *Reader)) error {
	t, message, err := s.begin(ctx, kindCall)
	if err != nil {
		return err
	}
	defer t.End()
	write(message)
	answer, err := t.Ask(op, message, lent.serve)
	if err != nil {
		return err
	}
	read(t, answer)
	return t.link.Check(answer)
}

// ServeService answers the first request of a talk with a service, which find returns by its number.
func ServeService(t *Talk, op Op, in *Reader, out *Writer, find func(number uint64) (any, error)) error {
	service, err := find(in.Uint())
	if err != nil {
		return err
	}
	switch op {
	case opNewReader:
		return serveAs(service, t, in, out, serveReader)
	case opExcerpt:
		return serveAs(service, t, in, out, serveExcerpt)
	case opNewWriter:
		return serveAs(service, t, in, out, serveWriter)
	case opFindSchema:
		return serveAs(service, t, in, out, serveRegistry)
	case opLookup:
		return serveAs(service, t, in, out, serveLookup)
	case opReadReference:
		return serveAs(service, t, in, out, serveReferenceReader)
	case opWriteReference:
		return serveAs(service, t, in, out, serveReferenceWriter)
	case opCacheGet, opCachePut, opCachePutIfAbsent, opCacheSwap, opCacheRemove:
		return serveAs(service, t, in, out, cacheRequest(op).serve)
	case opTLS:
		return serveAs(service, t, in, out, serveTLS)
	default:
		return Unknown(op)
	}
}

// serveAs passes a request on if the service is in a third process.
func serveAs[S any](service any, t *Talk, in *Reader, out *Writer, serve func(S, *Talk, *Reader, *Writer) error) (err error) {
	if foreign, ok := service.(*decl.Foreign); ok {
		if service, err = foreign.As(reflect.TypeFor[S]()); err != nil {
			return fmt.Errorf("the service %w", err)
		}
	}
	typed, ok := service.(S)
	if !ok {
		return fmt.Errorf("the service is not a %s", reflect.TypeFor[S]().Name())
	}
	return serve(typed, t, in, out)
}
