package export

import "github.com/weirflow/weir/internal/flow"

// sftpStep is the row of an SFTP processor, with the properties of its own that NiFi lacks.
func sftpStep(name string, own ...string) Type {
	return Type{
		Class: "processors.standard." + name, Bundle: "standard",
		Own:      append([]string{"Host Key", "Private Key"}, own...),
		Older:    []string{"Proxy Type", "Proxy Host", "Proxy Port", "Http Proxy Username", "Http Proxy Password"},
		Defaults: map[string]string{"Strict Host Key Checking": "true"},
		adjust:   sftpProxy,
	}
}

// sftpProxy moves a proxy that is named as in NiFi 1 into the service that NiFi 2 needs.
func sftpProxy(c *component) {
	const service = "Proxy Configuration Service"
	if kind := c.find("Proxy Type"); kind == nil || kind.value == "DIRECT" || c.find(service) != nil {
		return
	}
	var properties []flow.Entry
	for _, names := range [][2]string{
		{"Proxy Type", "Proxy Type"}, {"Proxy Host", "Proxy Server Host"}, {"Proxy Port", "Proxy Server Port"},
		{"Http Proxy Username", "Proxy User Name"}, {"Http Proxy Password", "Proxy User Password"},
	} {
		if p := c.take(names[0]); p != nil {
			properties = append(properties, flow.Entry{Name: text(names[1]), Value: p.value})
		}
	}
	c.makeService(service, "proxy", "StandardProxyConfigurationService", properties...)
}
