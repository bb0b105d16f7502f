// Package mongodb writes to and reads from MongoDB.
package mongodb

import "github.com/weirflow/weir/sdk"

// Components returns the package's components.
func Components() []sdk.Component {
	return []sdk.Component{
		sdk.Service[MongoDBControllerService](),
		sdk.Sink[PutMongo](sdk.Writes("mongo.put.update.match.count", "mongo.put.update.modify.count", "mongo.put.upsert.id")),
		sdk.Sink[PutMongoRecord](),
		sdk.Source[GetMongo](sdk.TakesInput(), sdk.Writes("mime.type", "mongo.database.name", "mongo.collection.name")),
	}
}
