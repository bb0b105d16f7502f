import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.util.LogMessage;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** One processor with its services, in NiFi's own test runner. */
final class Trial {
    private TestRunner runner;
    private final List<Object> exported = new ArrayList<>();
    private final List<ControllerService> enabled = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();

    /** Returns the components as NiFi would export them, the processor last, and why they are invalid. */
    Object open(JsonNode settings, boolean hasInput) throws Exception {
        try {
            Processor processor = (Processor) Components.create(settings.get("type").asText());
            runner = TestRunners.newTestRunner(processor);
            // These two are checks for a processor's author, which a real NiFi does not make.
            runner.setValidateExpressionUsage(false);
            runner.setAllowSynchronousSessionCommits(true);
            runner.setIncomingConnection(hasInput);
            runner.setNonLoopConnection(hasInput);
            if (settings.has("annotation")) {
                runner.setAnnotationData(settings.get("annotation").asText());
            }
            configure("processor", processor, settings);
        } catch (Components.Absent absent) {
            return Map.of("absent", absent.getMessage());
        }
        for (ValidationResult result : ((MockProcessContext) runner.getProcessContext()).validate()) {
            if (!result.isValid()) {
                problems.add(result.toString());
            }
        }
        return Map.of("components", exported, "problems", problems);
    }

    private void configure(String id, ConfigurableComponent component, JsonNode settings) throws Exception {
        Map<PropertyDescriptor, String> set = new LinkedHashMap<>();
        for (JsonNode given : settings.path("properties")) {
            PropertyDescriptor property = Components.property(component, given.get("names"));
            String value = given.has("service")
                ? addService(id + "/" + property.getName(), given.get("service"))
                : Components.value(property, given.path("value").asText());
            set.put(property, value);
            if (component instanceof ControllerService service) {
                runner.setProperty(service, property, value);
            } else {
                runner.setProperty(property, value);
            }
        }
        exported.add(Components.export(id, component, set));
    }

    private String addService(String id, JsonNode settings) throws Exception {
        ControllerService service = (ControllerService) Components.create(settings.get("type").asText());
        runner.addControllerService(id, service);
        configure(id, service, settings);
        try {
            runner.enableControllerService(service);
            enabled.add(0, service);
        } catch (IllegalStateException | AssertionError refusal) {
            problems.add(causes(refusal));
        }
        return id;
    }

    /** Starts the processor, lets it work on the files or poll once, and stops it. What it leaves queued has no relationship. */
    Object run(JsonNode files) throws Exception {
        for (JsonNode file : files) {
            Map<String, String> attributes = new HashMap<>();
            file.get("attributes").properties().forEach(a -> attributes.put(a.getKey(), a.getValue().asText()));
            runner.enqueue(file.get("content").binaryValue(), attributes);
        }
        List<String> log = new ArrayList<>();
        int logged = runner.getLogger().getErrorMessages().size();
        try {
            // A merge fills its bins in one call, and may empty them in the next.
            runner.run(files.isEmpty() ? 1 : files.size() + 1, true, true, 60_000);
        } catch (AssertionError | RuntimeException thrown) {
            if (thrown.getCause() instanceof LinkageError) {
                throw thrown; // a jar is missing, which is no verdict
            }
            log.add(causes(thrown));
        }
        List<LogMessage> errors = runner.getLogger().getErrorMessages();
        errors.subList(logged, errors.size()).forEach(error -> log.add(error.getMsg() + " " + causes(error.getThrowable())));

        List<Object> results = new ArrayList<>();
        for (Relationship relationship : runner.getProcessor().getRelationships()) {
            runner.getFlowFilesForRelationship(relationship).forEach(file -> results.add(describe(relationship.getName(), file)));
        }
        ProcessSession session = runner.getProcessSessionFactory().createSession();
        for (FlowFile left; (left = session.get()) != null; session.remove(left)) {
            results.add(describe("", (MockFlowFile) left));
        }
        session.commitAsync();
        runner.clearTransferState();
        return Map.of("files", results, "log", log);
    }

    private static Object describe(String relationship, MockFlowFile file) {
        Map<String, String> attributes = new HashMap<>(file.getAttributes());
        attributes.values().removeIf(value -> value == null); // a real session does not store these
        // The mock's defaults for a new FlowFile are not those of a real session.
        attributes.replace("path", "target", "./");
        attributes.replaceAll((name, value) -> value.replaceAll("\\d+\\.mockFlowFile", file.getAttribute("uuid")));
        return Map.of("relationship", relationship, "content", file.toByteArray(), "attributes", attributes);
    }

    void close() {
        enabled.forEach(runner::disableControllerService);
    }

    static String causes(Throwable fault) {
        return fault == null ? "" : fault + (fault.getCause() == null ? "" : ": " + causes(fault.getCause()));
    }
}
