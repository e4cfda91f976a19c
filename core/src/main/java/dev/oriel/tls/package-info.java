/** TLS 1.3 on any link, by the JDK's engine. Nothing here is loaded until a link needs it. */
package dev.oriel.tls;
