package io.asyncio.process;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;

/** Where one of a child's standard streams leads. */
public final class Stdio {
    /** A pipe to this program. */
    public static final Stdio PIPE = new Stdio("PIPE", Redirect.PIPE);

    /** Wherever this program's own stream leads. */
    public static final Stdio INHERIT = new Stdio("INHERIT", Redirect.INHERIT);

    /** No input, or output that is thrown away. */
    public static final Stdio DEVNULL = new Stdio("DEVNULL", Redirect.DISCARD);

    /** For standard error only: wherever the child's standard output leads. */
    public static final Stdio STDOUT = new Stdio("STDOUT", Redirect.DISCARD);

    private final String name;
    private final Redirect redirect;

    private Stdio(String name, Redirect redirect) {
        this.name = name;
        this.redirect = redirect;
    }

    /** For standard input: the content of {@code file}. */
    public static Stdio from(Path file) {
        return new Stdio("from(" + file + ")", Redirect.from(file.toFile()));
    }

    /** For output: replaces the content of {@code file}. */
    public static Stdio to(Path file) {
        return new Stdio("to(" + file + ")", Redirect.to(file.toFile()));
    }

    /** For output: adds to the end of {@code file}. */
    public static Stdio appendTo(Path file) {
        return new Stdio("appendTo(" + file + ")", Redirect.appendTo(file.toFile()));
    }

    boolean suitsInput() {
        return this == PIPE || this == INHERIT || this == DEVNULL || redirect.type() == Redirect.Type.READ;
    }

    boolean suitsOutput() {
        return redirect.type() != Redirect.Type.READ;
    }

    boolean sharesFileWith(Stdio other) {
        return redirect.file() != null && other.redirect.file() != null && path().equals(other.path());
    }

    private Path path() {
        return redirect.file().toPath().toAbsolutePath().normalize();
    }

    Redirect asInput() {
        return this == DEVNULL ? Redirect.from(redirect.file()) : redirect;
    }

    Redirect asOutput() {
        return redirect;
    }

    @Override
    public String toString() {
        return "Stdio." + name;
    }
}
