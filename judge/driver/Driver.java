import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** Answers each line of JSON on its input with one on its output. It compiles against NiFi 1 and NiFi 2. */
public final class Driver {
    private final Map<String, Trial> trials = new HashMap<>();

    public static void main(String[] arguments) throws Exception {
        PrintStream answers = System.out;
        System.setOut(System.err); // what NiFi prints is no answer
        ObjectMapper json = new ObjectMapper();
        Driver driver = new Driver();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = requests.readLine()) != null; ) {
            Object answer;
            try {
                answer = driver.answer(json.readTree(line));
            } catch (Throwable fault) {
                answer = Map.of("fault", Trial.causes(fault));
            }
            answers.write(json.writeValueAsBytes(answer));
            answers.println();
            answers.flush();
        }
        System.exit(0); // a pool's threads would keep it alive
    }

    private Object answer(JsonNode request) throws Exception {
        String name = request.path("trial").asText();
        switch (request.get("do").asText()) {
            case "open":
                trials.put(name, new Trial());
                return trials.get(name).open(request.get("processor"), request.path("hasInput").asBoolean());
            case "run":
                return trials.get(name).run(request.path("files"));
            case "close":
                trials.remove(name).close();
                return Map.of();
            case "write avro":
                return Map.of("content", Avro.write(request.get("schema").asText(), request.path("records").asText()));
            case "read avro":
                return Map.of("parts", Avro.read(request.get("content").binaryValue()));
            default:
                throw new IllegalArgumentException("unknown request " + request);
        }
    }
}
