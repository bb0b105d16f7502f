// Package mqtt has the processors that subscribe and publish at an MQTT broker.
package mqtt

import "github.com/weirflow/weir/sdk"

// Components lists the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Source[ConsumeMQTT](sdk.OutsideEffects(), sdk.Writes(
			"mqtt.broker", "mqtt.topic", "mqtt.qos", "mqtt.isDuplicate", "mqtt.isRetained", "record.count",
		)),
		sdk.Sink[PublishMQTT](),
	}
}
