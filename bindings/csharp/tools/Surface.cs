// Surface SOURCE REFERENCE: prints the public names in a folder of source, by the compiler's API.
// bindings/tools/surface.py describes the JSON.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using System.Text.RegularExpressions;
using System.Xml.Linq;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

internal static class Surface {
  private static readonly SymbolDisplayFormat Brief = new(
      typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameOnly,
      genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters,
      parameterOptions: SymbolDisplayParameterOptions.IncludeType |
          SymbolDisplayParameterOptions.IncludeName |
          SymbolDisplayParameterOptions.IncludeParamsRefOut |
          SymbolDisplayParameterOptions.IncludeDefaultValue |
          SymbolDisplayParameterOptions.IncludeExtensionThis,
      miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes |
          SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier);

  private static readonly SymbolDisplayFormat Whole = new(
      typeQualificationStyle: Brief.TypeQualificationStyle,
      genericsOptions: Brief.GenericsOptions | SymbolDisplayGenericsOptions.IncludeTypeConstraints,
      memberOptions: SymbolDisplayMemberOptions.IncludeType |
          SymbolDisplayMemberOptions.IncludeParameters | SymbolDisplayMemberOptions.IncludeRef |
          SymbolDisplayMemberOptions.IncludeModifiers |
          SymbolDisplayMemberOptions.IncludeConstantValue,
      delegateStyle: SymbolDisplayDelegateStyle.NameAndSignature,
      extensionMethodStyle: SymbolDisplayExtensionMethodStyle.StaticMethod,
      parameterOptions: Brief.ParameterOptions,
      miscellaneousOptions: Brief.MiscellaneousOptions);

  private static void Main(string[] arguments) {
    var language = new CSharpParseOptions(LanguageVersion.CSharp9);
    var compilation = CSharpCompilation.Create(
        "Retcon",
        Directory.GetFiles(arguments[0], "*.cs", SearchOption.AllDirectories)
            .OrderBy(path => path, StringComparer.Ordinal)
            .Select(path => CSharpSyntaxTree.ParseText(File.ReadAllText(path), language)),
        new[] { MetadataReference.CreateFromFile(arguments[1]) },
        new CSharpCompilationOptions(
            OutputKind.DynamicallyLinkedLibrary,
            allowUnsafe: true,
            nullableContextOptions: NullableContextOptions.Enable));
    Console.WriteLine(JsonSerializer.Serialize(
        TypesIn(compilation.Assembly.GlobalNamespace).Select(type => new {
          group = type.ContainingNamespace.ToDisplayString(),
          name = type.Arity > 0 ? $"{type.Name}\\<{type.TypeParameters[0].Name}>" : type.Name,
          signature = Declaration(type),
          doc = Doc(type, compilation),
          promises = Obligations(type).Prepend(Declaration(type)),
          members = MembersOf(type).Select(member => new {
            name = member.Name,
            signature = Signature(member),
            doc = Doc(member, compilation),
            promises = Promises(member),
          }),
        })));
  }

  private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceOrTypeSymbol scope) =>
      scope.GetMembers().OfType<INamespaceOrTypeSymbol>().Where(IsPublic)
          .SelectMany(each => TypesIn(each).Concat(new[] { each }.OfType<INamedTypeSymbol>()));

  private static bool IsPublic(ISymbol? symbol) =>
      symbol?.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or
          Accessibility.ProtectedOrInternal;

  // Without what the compiler adds, but for a class's constructor.
  private static IEnumerable<ISymbol> MembersOf(INamedTypeSymbol type) =>
      type.GetMembers().Where(member =>
          IsPublic(member) &&
          member is not (ITypeSymbol or IMethodSymbol { AssociatedSymbol: { } }) &&
          (!member.IsImplicitlyDeclared || type.TypeKind == TypeKind.Class));

  private static string Declaration(INamedTypeSymbol type) {
    string[] parts = type.ToDisplayString(Whole).Split(" where ", 2);
    string[] bases = type.Interfaces.Prepend(type.BaseType)
        .Where(each => each?.SpecialType is SpecialType.None or SpecialType.System_IDisposable)
        .Select(each => each!.ToDisplayString(Brief)).ToArray();
    string kind = type.TypeKind switch {
      TypeKind.Class when type.IsStatic => "static class",
      TypeKind.Class => $"{(type.IsSealed ? "sealed " : type.IsAbstract ? "abstract " : "")}class",
      TypeKind.Struct =>
          $"{(type.IsReadOnly ? "readonly " : "")}{(type.IsRefLikeType ? "ref " : "")}struct",
      _ => type.TypeKind.ToString().ToLowerInvariant(),
    };
    if (type.EnumUnderlyingType is { } number) bases = new[] { number.ToDisplayString(Brief) };
    return $"{kind} {parts[0]}{(bases.Length > 0 ? " : " : "")}{string.Join(", ", bases)}" +
        (parts.Length > 1 ? $" where {parts[1]}" : "");
  }

  // What a program must give to implement it, which no addition may add to.
  private static IEnumerable<string> Obligations(INamedTypeSymbol type) {
    if (type.TypeKind != TypeKind.Interface) yield break;
    IEnumerable<ISymbol> needed = MembersOf(type).Where(member => member.IsAbstract);
    yield return $"{type.Name} needs {string.Join(", ", needed.Select(member => member.Name))}";
  }

  private static string Signature(ISymbol member) {
    string text = Regex.Replace(member.ToDisplayString(Whole), @"^(override )?readonly ", "$1");
    return member switch {
      IPropertySymbol { SetMethod: var set } =>
          $"{text} {{ get; {(IsPublic(set) ? "set; " : "")}}}",
      IFieldSymbol { IsReadOnly: true } => $"readonly {text}",
      _ => text,
    };
  }

  private static IEnumerable<string> Promises(ISymbol member) {
    string required = Signature(member);
    var optional = new List<string>();
    foreach (IParameterSymbol each in (member as IMethodSymbol)?.Parameters.Reverse() ?? None) {
      if (!each.IsOptional) break;
      string text = each.ToDisplayString(Brief);
      required = required.Replace(each.Ordinal > 0 ? $", {text})" : $"{text})", ")");
      optional.Add($"at {each.Ordinal}: {text}");
    }
    return optional.Select(line => $"{required}, {line}").Prepend(required);
  }

  private static IEnumerable<IParameterSymbol> None => Enumerable.Empty<IParameterSymbol>();

  private static string Doc(ISymbol symbol, Compilation compilation) {
    XElement xml = XElement.Parse($"<all>{symbol.GetDocumentationCommentXml()}</all>");
    if (xml.Descendants("inheritdoc").FirstOrDefault()?.Attribute("cref") is { } other) {
      return Doc(
          DocumentationCommentId.GetFirstSymbolForDeclarationId(other.Value, compilation) ??
              throw new InvalidDataException($"{symbol} refers to {other.Value}, which is unknown"),
          compilation);
    }
    IEnumerable<string> parts = xml.Elements("member").Elements().Select(part =>
        part.Attribute("name") is { } name ? $"`{name.Value}`: {part.Value}" : part.Value);
    return Regex.Replace(string.Join(" ", parts), @"\s+", " ").Trim();
  }
}
