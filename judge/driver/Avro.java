import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;

/** Makes and opens Avro containers with Apache's library, so that Weir's code does not judge itself. */
final class Avro {
    /** Each line of the records is one, in Avro's JSON encoding. */
    static byte[] write(String schemaText, String records) throws IOException {
        Schema schema = new Schema.Parser().parse(schemaText);
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
            writer.create(schema, content, new byte[16]);
            for (String line : records.lines().toList()) {
                writer.append(new GenericDatumReader<>(schema).read(null, DecoderFactory.get().jsonDecoder(schema, line)));
            }
        }
        return content.toByteArray();
    }

    /** Returns all that a container holds but its random marker and the bounds of its blocks. */
    static Map<String, String> read(byte[] content) throws IOException {
        Map<String, String> parts = new TreeMap<>(Map.of("avro.codec", "null"));
        try (DataFileStream<Object> stream = new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>())) {
            for (String key : stream.getMetaKeys()) {
                parts.put(key, stream.getMetaString(key));
            }
            Schema schema = stream.getSchema();
            parts.put("avro.schema", schema.toString());
            if (schema.getType() == Schema.Type.RECORD) {
                StringJoiner names = new StringJoiner(", ", schema.getFullName() + "(", ")");
                for (Schema.Field field : schema.getFields()) {
                    names.add(field.name());
                    String fallback = field.hasDefaultValue() ? " = " + GenericData.get().getDefaultValue(field) : "";
                    parts.put("type of " + field.name(), field.schema() + fallback);
                }
                parts.put("avro.schema", names.toString());
            }
            StringJoiner records = new StringJoiner(" ");
            stream.forEach(record -> records.add(GenericData.get().toString(record)));
            parts.put("records", records.toString());
        }
        return parts;
    }
}
