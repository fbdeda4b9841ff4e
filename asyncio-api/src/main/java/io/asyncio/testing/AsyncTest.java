package io.asyncio.testing;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * In place of JUnit's {@code @Test}: runs the method as the main task of {@link VirtualLoop#run(io.asyncio.Action)}. So it
 * may suspend, time is virtual, and it fails if anything is reported. {@code @BeforeEach} and {@code @AfterEach} methods
 * run outside the loop.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(AsyncTestExtension.class)
public @interface AsyncTest {}
