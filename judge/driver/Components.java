import com.fasterxml.jackson.databind.JsonNode;
import java.io.InputStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.ConfigurableComponent;
import org.apache.nifi.components.PropertyDescriptor;

/** Finds components and their properties by the names that NiFi's canvas shows, and describes them as an export does. */
final class Components {
    /** This line of NiFi has no such type, or its jar cannot be fetched. */
    static final class Absent extends Exception {
        Absent(String type) {
            super(type);
        }
    }

    private static final Map<String, String> classes = new HashMap<>();

    static ConfigurableComponent create(String type) throws Exception {
        if (classes.isEmpty()) {
            index("org.apache.nifi.processor.Processor");
            index("org.apache.nifi.controller.ControllerService");
        }
        if (!classes.containsKey(type)) {
            throw new Absent(type);
        }
        return (ConfigurableComponent) Class.forName(classes.get(type)).getConstructor().newInstance();
    }

    // A ServiceLoader would load every class, and some need jars that no case does.
    private static void index(String kind) throws Exception {
        for (URL list : Collections.list(ClassLoader.getSystemResources("META-INF/services/" + kind))) {
            try (InputStream text = list.openStream()) {
                new String(text.readAllBytes(), StandardCharsets.UTF_8).lines().map(String::strip)
                    .filter(line -> line.startsWith("org."))
                    .forEach(name -> classes.put(name.substring(name.lastIndexOf('.') + 1), name));
            }
        }
    }

    /** Returns the property with one of the names, or else a user's own of the first name. */
    static PropertyDescriptor property(ConfigurableComponent component, JsonNode names) {
        for (JsonNode name : names) {
            for (PropertyDescriptor property : component.getPropertyDescriptors()) {
                if (property.getName().equals(name.asText()) || property.getDisplayName().equals(name.asText())) {
                    return property;
                }
            }
        }
        return component.getPropertyDescriptor(names.get(0).asText());
    }

    static String value(PropertyDescriptor property, String shown) {
        if (property.getAllowableValues() != null) {
            for (AllowableValue allowed : property.getAllowableValues()) {
                if (allowed.getDisplayName().equals(shown)) {
                    return allowed.getValue();
                }
            }
        }
        return shown;
    }

    /** An export has every property: those that were set, the defaults, and those without a value. */
    static Map<String, Object> export(String id, ConfigurableComponent component, Map<PropertyDescriptor, String> set) {
        Map<PropertyDescriptor, String> all = new LinkedHashMap<>();
        component.getPropertyDescriptors().forEach(property -> all.put(property, property.getDefaultValue()));
        all.putAll(set);
        List<Object> properties = new ArrayList<>();
        all.forEach((property, value) -> properties.add(Map.of(
            "name", property.getName(), "value", value == null ? "" : value, "unset", value == null,
            "sensitive", property.isSensitive(), "service", property.getControllerServiceDefinition() != null)));
        String jar = component.getClass().getProtectionDomain().getCodeSource().getLocation().getPath();
        String version = jar.substring(jar.lastIndexOf('-') + 1, jar.length() - ".jar".length());
        return Map.of("id", id, "class", component.getClass().getName(), "properties", properties,
            "bundle", Map.of("group", "org.apache.nifi", "version", version));
    }
}
