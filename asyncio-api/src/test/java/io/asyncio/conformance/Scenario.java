package io.asyncio.conformance;

import com.google.gson.JsonArray;
import java.util.List;

/** A program, and the trace that CPython gives it. */
record Scenario(String name, JsonArray program, List<String> trace) {}
