package format

import "github.com/weirflow/weir/internal/nifi"

// dialect is what one family of files calls each thing. Each text is a path, as node.all takes it, or empty if the
// family has no such thing.
type dialect struct {
	// id is the one that a part goes by. A reference to it may use any of aliases.
	id      string
	aliases []string

	comments, class, annotation, state, bulletinLevel string
	properties, variables                             func(*node) []nifi.Property

	contents                                                                             string // of a group or a remote one; empty if they lie in it directly
	groups, processors, services, inputs, outputs, funnels, remotes, connections, labels string
	context, concurrency, outboundPolicy, versioned                                      string

	config                                                string // of a processor; empty if its settings lie in it directly
	strategy, period, tasks, penalty, yield               string
	runMillis, runNanos, autoTerminated, retriedRelations string

	from, to                                            endKeys
	relationships, limit, size, expiry, prioritizers    string
	partitionAttribute, bends                           string
	labelText, labelSize                                string
	urls                                                string
	remoteSettings                                      [][2]string // the model's name, and the file's
	contextParameters, contextInherits, contextProvider string
}

// endKeys locate what a connection says of one of its ends.
type endKeys struct{ id, instance, group, name string }

func nestedEnd(key string) endKeys {
	return endKeys{id: key + "/id", instance: key + "/instanceIdentifier", group: key + "/groupId", name: key + "/name"}
}

func remoteSettings(protocol, timeout, yield, network, host, port, user, password string) [][2]string {
	return [][2]string{
		{"Transport Protocol", protocol}, {"Communications Timeout", timeout}, {"Yield Duration", yield},
		{"Local Network Interface", network}, {"Proxy Host", host}, {"Proxy Port", port}, {"Proxy User", user},
		{proxyPassword, password},
	}
}

const proxyPassword = "Proxy Password"

// versionedDialect is that of flow definitions, snapshots and flow.json.
func versionedDialect() dialect {
	return dialect{
		id: "identifier|instanceIdentifier", aliases: []string{"identifier", "instanceIdentifier", "targetId"},
		comments: "comments", class: "type", annotation: "annotationData", state: "scheduledState", bulletinLevel: "bulletinLevel",
		properties: versionedProperties,
		variables:  func(n *node) []nifi.Property { return mapping(n.first("variables")) },

		groups: "processGroups", processors: "processors", services: "controllerServices", inputs: "inputPorts", outputs: "outputPorts",
		funnels: "funnels", remotes: "remoteProcessGroups", connections: "connections", labels: "labels",
		context: "parameterContextName", concurrency: "flowFileConcurrency|flowfileConcurrency",
		outboundPolicy: "flowFileOutboundPolicy|flowfileOutboundPolicy", versioned: "versionedFlowCoordinates",

		strategy: "schedulingStrategy", period: "schedulingPeriod", tasks: "concurrentlySchedulableTaskCount",
		penalty: "penaltyDuration", yield: "yieldDuration", runMillis: "runDurationMillis",
		autoTerminated: "autoTerminatedRelationships", retriedRelations: "retriedRelationships",

		from: nestedEnd("source"), to: nestedEnd("destination"), relationships: "selectedRelationships",
		limit: "backPressureObjectThreshold", size: "backPressureDataSizeThreshold", expiry: "flowFileExpiration",
		prioritizers: "prioritizers", partitionAttribute: "partitioningAttribute", bends: "bends",

		labelText: "label", urls: "targetUris|targetUri",
		remoteSettings: remoteSettings("transportProtocol", "communicationsTimeout", "yieldDuration", "localNetworkInterface",
			"proxyHost", "proxyPort", "proxyUser", "proxyPassword"),
		contextParameters: "parameters", contextInherits: "inheritedParameterContexts", contextProvider: "parameterProvider",
	}
}

// templateDialect is that of NiFi's REST API, from which the versioned one grew.
func templateDialect() dialect {
	d := versionedDialect()
	d.id, d.aliases = "id", []string{"id", "targetId", "versionedComponentId"}
	d.state, d.contents, d.config = "state", "contents", "config"
	d.properties = templateProperties
	d.variables = func(n *node) []nifi.Property { return pairs(n.all("variables/entry"), "key") }
	d.context, d.versioned = "parameterContext/component/name", "versionControlInformation"
	d.partitionAttribute = "loadBalancePartitionAttribute"
	return d
}

func flowXMLDialect() dialect {
	return dialect{
		id: "id", aliases: []string{"id", "targetId", "versionedComponentId"},
		comments: "comment|comments", class: "class", annotation: "annotationData", state: "scheduledState", bulletinLevel: "bulletinLevel",
		properties: func(n *node) []nifi.Property { return pairs(n.all("property"), "name") },
		variables:  func(n *node) []nifi.Property { return pairs(n.all("variable"), "name") },

		groups: "processGroup", processors: "processor", services: "controllerService", inputs: "inputPort", outputs: "outputPort",
		funnels: "funnel", remotes: "remoteProcessGroup", connections: "connection", labels: "label",
		context: "parameterContextId", concurrency: "flowfileConcurrency", outboundPolicy: "flowfileOutboundPolicy",
		versioned: "versionControlInformation",

		strategy: "schedulingStrategy", period: "schedulingPeriod", tasks: "maxConcurrentTasks",
		penalty: "penalizationPeriod", yield: "yieldPeriod", runNanos: "runDurationNanos",
		autoTerminated: "autoTerminatedRelationship", retriedRelations: "retriedRelationship",

		from: endKeys{id: "sourceId", group: "sourceGroupId"}, to: endKeys{id: "destinationId", group: "destinationGroupId"},
		relationships: "relationship", limit: "maxWorkQueueSize", size: "maxWorkQueueDataSize", expiry: "flowFileExpiration",
		prioritizers: "queuePrioritizerClass", partitionAttribute: "partitioningAttribute", bends: "bendPoints/bendPoint",

		labelText: "value", labelSize: "size", urls: "urls|url",
		remoteSettings: remoteSettings("transportProtocol", "timeout", "yieldPeriod", "networkInterface",
			"proxyHost", "proxyPort", "proxyUser", "proxyPassword"),
		contextParameters: "parameter", contextInherits: "inheritedParameterContextId", contextProvider: "parameterProviderId",
	}
}

// minifiDialect joins the three versions of the Java agent's schema and the C++ agent's, which do not contradict each other.
func minifiDialect() dialect {
	return dialect{
		id: "id", aliases: []string{"id"},
		comments: "comment", class: "class|type", annotation: "annotation data", bulletinLevel: "bulletin level",
		properties: func(n *node) []nifi.Property { return mapping(n.first("Properties")) },
		variables:  func(*node) []nifi.Property { return nil },

		groups: "Process Groups", processors: "Processors", services: "Controller Services", inputs: "Input Ports", outputs: "Output Ports",
		funnels: "Funnels", remotes: "Remote Process Groups|Remote Processing Groups", connections: "Connections",
		context: "Parameter Context Name",

		strategy: "scheduling strategy", period: "scheduling period", tasks: "max concurrent tasks",
		penalty: "penalization period", yield: "yield period", runNanos: "run duration nanos",
		autoTerminated: "auto-terminated relationships list",

		from: endKeys{id: "source id", name: "source name"}, to: endKeys{id: "destination id", name: "destination name"},
		relationships: "source relationship names|source relationship name",
		limit:         "max work queue size", size: "max work queue data size", expiry: "flowfile expiration",
		prioritizers: "queue prioritizer class",

		urls: "url",
		remoteSettings: remoteSettings("transport protocol", "timeout", "yield period", "local network interface",
			"proxy host", "proxy port", "proxy user", "proxy password"),
		contextParameters: "Parameters", contextInherits: "Inherited Parameter Contexts", contextProvider: "Parameter Provider",
	}
}
