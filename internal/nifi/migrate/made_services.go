package migrate

import (
	"slices"

	"github.com/google/uuid"

	"github.com/weirflow/weir/internal/nifi"
)

// makeService adds a service of NiFi 2 beside the component. The property, unless it is empty, refers to it.
func (j *job) makeService(property, class, role string) *nifi.Component {
	service := &nifi.Component{Class: apache + class, Bundle: nifi.Bundle{Group: "org.apache.nifi", Version: "2.11.0"}}
	service.ID = uuid.NewSHA1(uuid.Nil, []byte(j.component.ID+" "+role)).String()
	service.Name = j.component.Name + " " + role
	j.Services = append(j.Services, service)
	if property != "" {
		j.set(property, service.ID)
		j.find(property).Service = true
	}
	return service
}

// moveTo gives properties to a made service. They are given in pairs: the key here, and the name there.
func (j *job) moveTo(service *nifi.Component, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		if p := j.find(pair[0]); p != nil {
			moved := *p
			moved.Name = pair[1]
			service.Properties = append(service.Properties, moved)
		}
		j.remove(pair[0])
	}
}
