package io.asyncio.conformance;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import java.time.Duration;
import java.util.List;

/** {@code [number, op, arguments…]}. Arguments count from 0. */
record Step(JsonArray json) {
    static List<Step> listOf(JsonArray steps) {
        return steps.asList().stream()
                .map(JsonElement::getAsJsonArray)
                .map(Step::new)
                .toList();
    }

    int number() {
        return json.get(0).getAsInt();
    }

    String op() {
        return json.get(1).getAsString();
    }

    boolean isNull(int index) {
        return argument(index).isJsonNull();
    }

    int integer(int index) {
        return argument(index).getAsInt();
    }

    boolean flag(int index) {
        return argument(index).getAsBoolean();
    }

    String text(int index) {
        return argument(index).getAsString();
    }

    List<String> texts(int index) {
        return argument(index).getAsJsonArray().asList().stream()
                .map(JsonElement::getAsString)
                .toList();
    }

    Duration delay(int index) {
        return isNull(index) ? null : Duration.ofMillis(integer(index));
    }

    List<Step> block(int index) {
        return listOf(argument(index).getAsJsonArray());
    }

    /** The steps of all its blocks. */
    List<Step> children() {
        return json.asList().stream()
                .filter(JsonElement::isJsonArray)
                .flatMap(argument -> argument.getAsJsonArray().asList().stream())
                .filter(JsonElement::isJsonArray)
                .map(child -> new Step(child.getAsJsonArray()))
                .toList();
    }

    private JsonElement argument(int index) {
        return json.get(index + 2);
    }
}
