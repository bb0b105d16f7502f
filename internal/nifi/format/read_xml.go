package format

import (
	"errors"

	"github.com/weirflow/weir/internal/nifi"
)

func readXML(text string) (*nifi.Flow, error) {
	top, err := parseXML(text, flowRoot)
	if err != nil {
		return nil, err
	}
	encoding, _ := nifi.ParseVersion(top.word("encoding-version"))
	if top.key == "template" {
		return readTemplate(top, encoding)
	}
	return readFlowXML(top, encoding)
}

var firstWithParameters = nifi.Version{Major: 1, Minor: 10}

// oldestXML dates a file without bundles, given the minor encoding version that came with parameters.
func oldestXML(encoding nifi.Version, withParameters int) nifi.Version {
	if encoding.Before(1, withParameters) {
		return nifi.Version{}
	}
	return firstWithParameters
}

func readTemplate(top *node, encoding nifi.Version) (*nifi.Flow, error) {
	snippet := top.first("snippet")
	if snippet == nil {
		return nil, errors.New("this <template> has no <snippet>, and so is not one of NiFi's")
	}
	r := newReader(nifi.Template, templateDialect())
	r.flow.Root.Part = r.part(top)
	r.flow.Root.Comments = top.text("description")
	r.fill(&r.flow.Root, snippet, newScope(newScope(nil)))
	return r.finish(top, oldestXML(encoding, 3))
}

func readFlowXML(top *node, encoding nifi.Version) (*nifi.Flow, error) {
	root := top.first("rootGroup")
	if root == nil {
		return nil, errors.New("this <flowController> has no <rootGroup>, and so holds no flow")
	}
	r := newReader(nifi.FlowXML, flowXMLDialect())
	r.list("reporting task", top.all("reportingTasks/reportingTask"))
	r.list("registry client", top.all("registries/flowRegistry"))
	r.contexts(r.parts(top, "parameterContexts/parameterContext"), top.all("parameterProviders/parameterProvider"))
	r.canvas(root, r.parts(top, "controllerServices/controllerService"))
	return r.finish(top, oldestXML(encoding, 4))
}
